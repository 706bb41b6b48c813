// A student's page.

import { follow } from "./live.js";
import "./wording.js";

follow();
