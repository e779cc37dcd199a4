/** Divide `cents` into `people` whole shares that add up to it exactly. */
export function split(cents, people) {
  if (people < 1) throw new RangeError("Somebody has to pay");
  const share = Math.floor(cents / people);
  const left = cents % people;
  return Array.from({ length: people }, (_, place) => (place < left ? share + 1 : share));
}
