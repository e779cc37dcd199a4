// Usage: node tally.js ann,bo,cy ann=1000 bo=200
import { balances } from "./balances.js";

const [group, ...paid] = process.argv.slice(2);
const bills = paid.map((bill) => {
  const [payer, cents] = bill.split("=");
  return { payer, cents: Number(cents) };
});
for (const [name, cents] of Object.entries(balances(group.split(","), bills))) {
  console.log(`${name} ${(cents / 100).toFixed(2)}`);
}
