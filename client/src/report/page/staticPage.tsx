// Runs in Node.js when a report is saved, for a mail program or a preview that runs no scripts.
import { render } from 'preact-render-to-string';
import type { RenderStaticPage } from '../model/view';
import { ReportPage } from './layout';

export const renderStaticPage: RenderStaticPage = (view) => ({
  title: render(<title>{view.title}</title>),
  main: render(<ReportPage view={view} kind="static" />),
});
