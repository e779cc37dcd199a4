// A squarified treemap: fills `box` with one rectangle for each size, given largest first.
function squarify(sizes, box) {
  let { x, y, width, height } = box;
  const scale = (width * height) / sizes.reduce((sum, size) => sum + size, 0);
  const areas = sizes.map((size) => size * scale);
  const boxes = [];
  for (let start = 0; start < areas.length; ) {
    const side = Math.min(width, height);
    const worstRatio = (sum, smallest) =>
      Math.max((side ** 2 * areas[start]) / sum ** 2, sum ** 2 / (side ** 2 * smallest));
    let sum = areas[start];
    let end = start + 1;
    while (
      end < areas.length &&
      worstRatio(sum + areas[end], areas[end]) <= worstRatio(sum, areas[end - 1])
    ) {
      sum += areas[end++];
    }
    const thickness = sum / side;
    const isColumn = width >= height;
    let along = 0;
    for (const area of areas.slice(start, end)) {
      const length = area / thickness;
      boxes.push(
        isColumn
          ? { x, y: y + along, width: thickness, height: length }
          : { x: x + along, y, width: length, height: thickness },
      );
      along += length;
    }
    if (isColumn) [x, width] = [x + thickness, width - thickness];
    else [y, height] = [y + thickness, height - thickness];
    start = end;
  }
  return boxes;
}
