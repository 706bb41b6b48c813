// Small copies of the video's picture, by which the page tells whether anything has changed.

// A cell is about 4 mm of the table. It is the mean of four pixels, which quells noise.
const CELLS_ACROSS = 192;
const CHANGED_LEVELS = 16;
const FEWEST_CELLS = 2;
const context = document.createElement("canvas").getContext("2d", { willReadFrequently: true });

/** The red, green and blue of each cell. */
export function sample(video) {
  const zoom = CELLS_ACROSS / Math.max(video.videoWidth, video.videoHeight);
  const [across, down] = [video.videoWidth, video.videoHeight].map((side) => Math.round(side * zoom));
  const { canvas } = context;
  if (canvas.width !== 2 * across || canvas.height !== 2 * down) Object.assign(canvas, { width: 2 * across, height: 2 * down });
  context.drawImage(video, 0, 0, canvas.width, canvas.height);
  const { data } = context.getImageData(0, 0, canvas.width, canvas.height);
  const cells = new Uint8Array(3 * across * down);
  const row = 4 * canvas.width;
  for (let y = 0, cell = 0; y < down; y++) {
    for (let x = 0; x < across; x++) {
      for (let at = 2 * y * row + 8 * x, end = at + 3; at < end; at++) {
        cells[cell++] = (data[at] + data[at + 4] + data[at + row] + data[at + row + 4]) >> 2;
      }
    }
  }
  return { across, cells };
}

/** The share of the cells in which two samples differ. */
export function changedShare(one, other) {
  if (one.across !== other?.across || one.cells.length !== other.cells.length) return 1;
  const differs = (at) => Math.abs(one.cells[at] - other.cells[at]) > CHANGED_LEVELS;
  let changed = 0;
  for (let at = 0; at < one.cells.length; at += 3) changed += differs(at) || differs(at + 1) || differs(at + 2);
  return changed < FEWEST_CELLS ? 0 : (3 * changed) / one.cells.length;
}

/** The mean red, green and blue in the middle of the picture at its own size, and how sharp its edges are. */
export function measure(video) {
  const side = Math.min(video.videoWidth, video.videoHeight, 640);
  Object.assign(context.canvas, { width: side, height: side });
  context.drawImage(video, (side - video.videoWidth) / 2, (side - video.videoHeight) / 2);
  const { data } = context.getImageData(0, 0, side, side);
  const levels = [1, 1, 1];
  let edges = 1;
  for (let at = 8; at < data.length; at += 4) {
    for (const channel of [0, 1, 2]) levels[channel] += data[at + channel] / side ** 2;
    edges += (data[at + 1] - data[at - 7]) ** 2;
  }
  return { levels, sharpness: Math.sqrt(edges) / levels[1] };
}
