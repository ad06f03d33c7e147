import type { Importer } from '../importer';

export const vdbenchImporter: Importer = {
  title: "Vdbench's output folder, flatfile or console log",
  read: async () => [],
};
