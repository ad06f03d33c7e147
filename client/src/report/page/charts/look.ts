import type { RefObject } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';

/** Gives another object whenever a canvas in this element must be painted anew. */
export function useLook(holder: RefObject<HTMLElement | null>): { readonly width: number } {
  const [look, setLook] = useState({ width: 0 });
  useLayoutEffect(() => {
    const element = holder.current;
    if (!element) return undefined;
    const resize = (): void => {
      // Paper gets the picture that the screen had, scaled.
      if (matchMedia('print').matches && element.hasChildNodes()) return;
      const width = element.clientWidth;
      setLook((known) => (known.width === width ? known : { width }));
    };
    const size = new ResizeObserver(resize);
    size.observe(element);
    resize();
    // VS Code hands its theme over as variables on the root.
    const theme = new MutationObserver(() => setLook((known) => ({ ...known })));
    theme.observe(document.documentElement, { attributeFilter: ['style'] });
    theme.observe(document.body, { attributeFilter: ['class'] });
    return () => [size, theme].forEach((observer) => observer.disconnect());
  }, [holder]);
  return look;
}
