// The script of the page. A saved report holds its view as JSON, and the panel gets it in messages.
import './charts/resolution';
import { render } from 'preact';
import type { FromHistoryPage, ToHistoryPage } from '../model/historyView';
import type { FromPage, LiveView, ToPage, ReportView } from '../model/view';
import { HistoryPage } from './history';
import { PanelPage, ReportPage } from './layout';

declare function acquireVsCodeApi(): { postMessage(message: FromPage | FromHistoryPage): void };

const root = document.querySelector('main') ?? document.body;
const embedded = document.getElementById('view')?.textContent;
if (embedded) startReport(JSON.parse(embedded));
else startPanel();

function startReport(view: ReportView): void {
  // This removes the static page.
  root.replaceChildren();
  render(<ReportPage view={view} kind="report" />, root);
}

function startPanel(): void {
  const editor = acquireVsCodeApi();
  const send = (message: FromPage | FromHistoryPage): void => editor.postMessage(message);
  let shown: Exclude<ToPage, { type: 'live' }> | undefined;
  let live: LiveView | undefined;
  addEventListener('message', ({ data }: MessageEvent<ToPage | ToHistoryPage>) => {
    if (data.type === 'history') return render(<HistoryPage view={data.view} send={send} />, root);
    const isAnother =
      data.type === 'view' && shown?.type === 'view' && data.generation !== shown.generation;
    if (isAnother) scrollTo(0, 0);
    if (data.type === 'live') live = data.live;
    else shown = data;
    if (shown?.type === 'error') render(<p role="alert">{shown.message}</p>, root);
    if (shown?.type === 'view')
      render(<PanelPage key={shown.generation} view={shown.view} live={live} send={send} />, root);
  });
  send({ type: 'ready' });
}
