// Let results leave the page: as files, or on the clipboard.

import { getFile } from "./api.js";
import { actionButton, h, toast } from "./dom.js";

const SAVING_TIME = 60_000; // milliseconds for which the browser may still read a file
// Excel reads a CSV as UTF-8 only if it begins with this. The server sends none, for programs' sake.
const BYTE_ORDER_MARK = "\ufeff";

/** A button that saves a file. `content` returns its text or its Blob, or a promise of either. */
export function saveButton(label, name, content, more) {
  const save = async () => {
    const mark = name.endsWith(".csv") ? BYTE_ORDER_MARK : "";
    const href = URL.createObjectURL(new Blob([mark, await content()]));
    h("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), SAVING_TIME);
  };
  return actionButton(".small", label, save, more);
}

/** A button that saves what the server answers. A link could not send the token. */
export const downloadButton = (label, name, path, query = () => ({})) =>
  saveButton(label, name, () => getFile(path, query()));

/** A button that copies `text()`. Browsers have no clipboard on plain HTTP beyond loopback. */
export function copyButton(label, text) {
  const copy = () =>
    navigator.clipboard.writeText(text()).then(
      () => toast("Copied."),
      () => toast("The browser does not let this page copy."),
    );
  return navigator.clipboard && actionButton(".small", label, copy);
}
