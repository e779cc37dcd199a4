import { split } from "./split.js";

/** What each person is owed, in cents. Someone who owes has a negative balance. */
export function balances(people, bills) {
  const owed = Object.fromEntries(people.map((name) => [name, 0]));
  for (const { payer, cents } of bills) {
    if (!people.includes(payer)) throw new Error(`${payer} is not in the group`);
    owed[payer] += cents;
    split(cents, people.length).forEach((share, place) => {
      owed[people[place]] -= share;
    });
  }
  return owed;
}
