import { mountGraphEditor } from "./editor.js";

mountGraphEditor(document.getElementById("sketch"));
