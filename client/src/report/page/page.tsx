// A report carries its view inside it. The panel is sent one, again and again.
import { render } from 'preact';
import type { FromPage, LiveView, ToPage, View } from '../model/view';
import { PanelPage, ReportPage } from './results';

declare function acquireVsCodeApi(): { postMessage(message: FromPage): void };

const root = document.querySelector('main') ?? document.body;
const carried = document.getElementById('view')?.textContent;
if (carried) startReport(JSON.parse(carried));
else startPanel();

function startReport(view: View): void {
  // Until now it holds the words and tables for a reader whose program runs no scripts.
  root.replaceChildren();
  render(<ReportPage view={view} />, root);
}

function startPanel(): void {
  const editor = acquireVsCodeApi();
  const send = (message: FromPage): void => editor.postMessage(message);
  let shown: Exclude<ToPage, { type: 'live' }> | undefined;
  let live: LiveView | undefined;
  addEventListener('message', ({ data }: MessageEvent<ToPage>) => {
    const isAnother =
      data.type === 'view' && shown?.type === 'view' && data.showing !== shown.showing;
    if (isAnother) scrollTo(0, 0);
    if (data.type === 'live') live = data.live;
    else shown = data;
    if (shown?.type === 'fault') render(<p role="alert">{shown.message}</p>, root);
    if (shown?.type === 'view')
      render(<PanelPage key={shown.showing} view={shown.view} live={live} send={send} />, root);
  });
  send({ type: 'ready' });
}
