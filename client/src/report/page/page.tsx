// The script of the page. A saved report holds its view as JSON, and the panel gets it in messages.
import './charts/resolution';
import { render, type VNode } from 'preact';
import type { FromHistoryPage, FromPage, SavedSubject, ToPage } from '../model/messages';
import type { LiveView, ReportView } from '../model/view';
import { HistoryPage } from './history';
import { PanelPage, ReportPage } from './layout';
import { MemoryContext, type Memory } from './memory';

interface SavedPage extends SavedSubject {
  readonly choices: Memory['choices'];
}

declare function acquireVsCodeApi(): {
  postMessage(message: FromPage | FromHistoryPage): void;
  getState(): SavedPage | undefined;
  setState(state: SavedPage): void;
};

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
  let saved = editor.getState() ?? { generation: 0, choices: {} };
  let shown: Exclude<ToPage, { type: 'live' }> | undefined;
  let live: LiveView | undefined;
  const save = (): void => editor.setState(saved);
  const drawPage = (page: NonNullable<typeof shown>): VNode => {
    if (page.type === 'error') return <p role="alert">{page.message}</p>;
    if (page.type === 'history') return <HistoryPage view={page.view} send={send} />;
    return <PanelPage view={page.view} live={live} send={send} />;
  };
  addEventListener('message', ({ data }: MessageEvent<ToPage>) => {
    const before = shown;
    if (data.type === 'live') live = data.live;
    else {
      const { generation, subject } = (shown = data);
      saved = {
        generation,
        subject,
        choices: generation === saved.generation ? saved.choices : {},
      };
      save();
    }
    if (!shown) return;
    render(
      <MemoryContext.Provider key={shown.generation} value={{ choices: saved.choices, save }}>
        {shown.notice && (
          <p class="warning notice" role="alert">
            {shown.notice}
          </p>
        )}
        {drawPage(shown)}
      </MemoryContext.Provider>,
      root,
    );
    // A notice is at the top, and must be seen.
    if (shown.notice && shown.notice !== before?.notice) scrollTo(0, 0);
    else if (shown.generation !== before?.generation) scrollTo(0, saved.choices['scroll'] ?? 0);
  });
  addEventListener('scrollend', () => {
    saved.choices['scroll'] = scrollY;
    save();
  });
  send({ type: 'ready' });
}
