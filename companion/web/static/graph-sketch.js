import { mountGraphEditor } from "./graph-editor.js";

mountGraphEditor(document.getElementById("sketch"));
