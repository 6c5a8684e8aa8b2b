// What shows if the program stops.
import { element } from "./dom.js";

/** @param {[Kind, string][]} texts what the editor held */
export function showCrash(texts) {
  const message = "Boardsmith stopped because of a fault of its own. Copy any text that you need, then reload the page.";
  const fields = texts
    .filter(([, value]) => value)
    .map(([kind, value]) => element("label", { className: "field" }, kind, element("textarea", { value, readOnly: true, rows: 10 })));
  document.body.append(element("div", { id: "splash", className: "crash" }, element("p", { role: "alert" }, message), ...fields));
}
