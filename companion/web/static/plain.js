// The pages that do not follow a game.

import "./actions.js";
