import { LSPErrorCodes, ResponseError, type CancellationToken } from 'vscode-languageserver';

export function throwIfCancelled(token: CancellationToken): void {
  if (!token.isCancellationRequested) return;
  throw new ResponseError(LSPErrorCodes.RequestCancelled, 'Cancelled.');
}
