// Streamlit may mount the pane again at any rerun or reconnection. The pane's state and its elements live here, so that
// this changes nothing for the expert.

import { Connection } from "./connection.js";
import { control } from "./controls.js";
import { Outbox } from "./outbox.js";
import { Session } from "./session.js";
import { View } from "./view.js";

const views = new Map();
let outbox = null;
let template = null;

function create(data) {
  const session = new Session(outbox, data.adjudicating);
  const root = template.cloneNode(true);
  const connection = new Connection(session, data, {
    changed: () => view.draw(),
    visible: () => root.isConnected,
    occupied: () => note.writing || view.occupied,
  });
  const view = new View(root, session, connection, data);
  const note = control(view);
  addEventListener("storage", (event) => {
    const action = outbox.addedBy(event);
    if (!action) return;
    session.overhear(action);
    if (action.kind === "note" && action.key === session.task?.key && !(note.writing && document.hasFocus())) view.showNote();
    view.draw();
  });
  return view;
}

// In an outage Streamlit opens a dialog, which pane.css hides, and makes the rest of the page inert. Labeling goes on.
function stayUsable() {
  for (const { root } of views.values()) {
    for (let node; (node = root.closest("[inert]")); ) node.inert = false;
  }
}

new MutationObserver(stayUsable).observe(document.body, { subtree: true, attributeFilter: ["inert"] });

export function mount(place, data) {
  outbox ??= new Outbox(data.outbox);
  template ??= place.cloneNode(true);
  if (!views.has(data.adjudicating)) views.set(data.adjudicating, create(data));
  const view = views.get(data.adjudicating);
  if (view.root === place) return;
  place.replaceWith(view.root);
  for (const other of views.values()) if (other !== view) other.root.remove();
  stayUsable();
  view.restore();
  view.connection.nudge(0);
}
