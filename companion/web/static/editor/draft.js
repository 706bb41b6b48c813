// The koan that is being edited. An edit shows at once, and goes to the server behind it for the facts.

import { withMoves } from "./groups.js";
import { fromJson, restingOn, toJson } from "./solids.js";

/** `send(koan, edit)` resolves to the server's answer. `onChange()` is called whenever there is more to show. */
export function createDraft(send, onChange) {
  const history = [];
  const pending = [];
  let sending = null;
  const draft = {
    shown: { koan: null }, // the server's latest answer
    confirmed: [], // its pieces
    solids: [], // those, after the edits that are still on their way
    error: "",
    lost: [], // sentences on the touches and rays that the latest edits ended
    isStalled: false, // the server was not reached, and the edits wait for another try
    isBusy: () => sending !== null,
    isChanged: () => history.length + pending.length > 0,
    isCurrent: () => pending.length === 0,
    /** Whether `solids` are where the server will have them, so that further moves can build on them. */
    isExact: () => pending.every((each) => each.exact),
  };

  function show(answer) {
    draft.shown = answer;
    draft.confirmed = (answer.koan?.pieces ?? []).map(fromJson);
    refresh();
  }

  function refresh() {
    draft.solids = pending.reduce((solids, { predict }) => predict?.(solids) ?? solids, draft.confirmed);
    onChange();
  }

  async function sendAll() {
    while (pending.length && !draft.isStalled) {
      const [next] = pending;
      const outcome = await send(draft.shown.koan, next.edit).then((answer) => ({ answer }), (error) => ({ error }));
      if (pending[0] !== next) continue; // it was undone meanwhile
      if (outcome.error) {
        draft.error = outcome.error.message;
        draft.isStalled = !outcome.error.reply?.error;
        // Later edits were made on top of one that has been refused.
        if (!draft.isStalled) pending.length = 0;
        refresh();
      } else {
        pending.shift();
        if (JSON.stringify(outcome.answer.koan) !== JSON.stringify(draft.shown.koan)) history.push(draft.shown);
        draft.lost.push(...(outcome.answer.lost ?? []));
        show(outcome.answer);
      }
    }
  }

  /** Sends what is waiting. Resolves to whether all of it was taken. */
  draft.settle = async () => {
    if (!sending) {
      Object.assign(draft, { error: "", isStalled: false });
      sending = sendAll().finally(() => {
        sending = null;
        onChange();
      });
      onChange();
    }
    await sending;
    return !draft.error;
  };

  /** Makes an edit. `predict(solids)` gives the pieces to show until the answer comes, which are `exact` or a guess. */
  draft.edit = (edit, { predict = null, exact = false } = {}) => {
    if (!pending.length) draft.lost = [];
    pending.push({ edit, predict, exact });
    refresh();
    return draft.settle();
  };

  draft.place = (moves) =>
    draft.edit({ op: "place", pieces: [...moves].map((move) => toJson(...move)) }, { predict: (solids) => withMoves(solids, moves), exact: true });

  draft.remove = (indices) => {
    const stays = (index) => !indices.includes(index);
    const renumbered = (index) => index - indices.filter((gone) => gone < index).length;
    const predict = (solids) => solids.filter((_, index) => stays(index)).map((solid) => restingOn(solid, solid.on.filter(stays).map(renumbered)));
    const exact = draft.solids.every((solid, index) => !stays(index) || solid.on.every(stays));
    return draft.edit({ op: "remove", pieces: indices }, { predict, exact });
  };

  draft.undo = () => {
    Object.assign(draft, { error: "", lost: [] });
    if (pending.pop()) draft.settle();
    else if (history.length) show(history.pop());
    refresh();
  };

  draft.start = show;
  return draft;
}
