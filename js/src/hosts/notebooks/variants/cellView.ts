// One cell of the comparison: its source, and its outputs as Lab's renderers draw them.
import type { IOutput } from "@jupyterlab/nbformat";
import { type IRenderMimeRegistry, OutputModel } from "@jupyterlab/rendermime";
import { Panel, Widget } from "@lumino/widgets";
import type { ComparedCell } from "../../../protocol/generated";
import { button, element } from "./elements";

// A widget's state lives in its notebook's kernel, so only its text can be shown here.
const WIDGET_VIEW = "application/vnd.jupyter.widget-view+json";

export function cellView(
  cell: ComparedCell,
  notebook: { name: string; isTrusted: boolean; showCell(cell: ComparedCell): void },
  rendermime: IRenderMimeRegistry,
): Widget {
  const label = `Cell ${cell.number}`;
  const link = button(label, `Go to cell ${cell.number} of ${notebook.name}`, () =>
    notebook.showCell(cell),
  );
  const warning = element("span", "paddock-compare-warning", cell.warning);
  const heading = element("div", "paddock-compare-label", link, warning);

  const view = new Panel();
  view.addClass("paddock-compare-cell");
  view.node.role = "group";
  view.node.ariaLabel = `${label} of ${notebook.name}`;
  view.addWidget(new Widget({ node: element("div", "", heading, sourceOf(cell)) }));
  const outputs = new Panel();
  outputs.addClass("paddock-compare-outputs");
  for (const output of cell.outputs) {
    outputs.addWidget(outputView(output as IOutput, notebook.isTrusted, rendermime));
  }
  view.addWidget(outputs);
  return view;
}

export function missingCellView(name: string): Widget {
  const view = new Widget({ node: element("div", "", `Not in ${name}`) });
  view.addClass("paddock-compare-missing");
  return view;
}

function sourceOf({ source, changed_lines }: ComparedCell): HTMLElement {
  const changed = new Set(changed_lines);
  const lines = source
    .split("\n")
    .map((line, index) => element(changed.has(index) ? "mark" : "span", "", `${line}\n`));
  return element("pre", "paddock-compare-source", ...lines);
}

function outputView(value: IOutput, trusted: boolean, rendermime: IRenderMimeRegistry): Widget {
  const model = new OutputModel({ value, trusted });
  const { [WIDGET_VIEW]: _widget, ...data } = model.data;
  const mimeType = rendermime.preferredMimeType(data, trusted ? "any" : "ensure");
  if (!mimeType) {
    const why = trusted ? "Open the notebook to see this output." : "This output is not trusted.";
    return new Widget({ node: element("p", "paddock-compare-note", why) });
  }
  const renderer = rendermime.createRenderer(mimeType);
  renderer.addClass("jp-OutputArea-output");
  renderer.renderModel(model).catch((error) => {
    renderer.node.textContent = `This output could not be drawn: ${error}`;
  });
  return renderer;
}
