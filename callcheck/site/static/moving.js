// The bar's buttons for moving the learner's work out of this browser, and into it.

import { addBoard } from "./board.js";
import { element } from "./frame.js";

const base64 = (file) =>
  new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split(",")[1] ?? "");
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });

export function addMoving(page, ask) {
  const { bar, say } = page;

  // `work` gives the notice's lines, and perhaps its buttons.
  async function doing(button, work) {
    button.disabled = true;
    bar.tell([say("working")]);
    try {
      const { lines, choices } = await work();
      bar.tell(lines, choices);
    } catch (error) {
      bar.tell([error.message]);
    } finally {
      button.disabled = false;
    }
  }

  const download = element("button", {}, say("download"));
  download.onclick = () =>
    doing(download, async () => {
      const { name, zip, lines } = await ask("export");
      const bytes = Uint8Array.from(atob(zip), (letter) => letter.charCodeAt(0));
      const href = URL.createObjectURL(new Blob([bytes], { type: "application/zip" }));
      element("a", { href, download: `callcheck-${name}.zip` }).click();
      return { lines };
    });

  async function takeIn(name, data, agreed) {
    const { lines, question } = await ask("import", name, data, agreed);
    const agree = () => doing(upload, () => takeIn(name, data, true));
    if (question) return { lines: [question], choices: { [say("import_anyway")]: agree } };
    await page.lesson?.wakeAgain();
    return { lines };
  }

  const picker = element("input", { type: "file", accept: ".zip", hidden: true });
  const upload = element("button", { onclick: () => picker.click() }, say("upload"));
  picker.onchange = () =>
    doing(upload, async () => {
      const [file] = picker.files;
      const data = await base64(file);
      picker.value = "";
      return takeIn(file.name, data, false);
    });

  bar.add(download, upload, picker);
  addBoard(page, ask, doing);
}
