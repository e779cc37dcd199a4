import assert from "node:assert/strict";
import test from "node:test";
import { balances } from "../balances.js";

const bills = [
  { payer: "ann", cents: 1001 },
  { payer: "bo", cents: 200 },
];

test("no bills leave everyone even", () => assert.deepEqual(balances(["ann"], []), { ann: 0 }));
test("each bill is shared by all", () =>
  assert.deepEqual(balances(["ann", "bo"], bills), { ann: 400, bo: -400 }));
test("a stranger cannot pay", () => assert.throws(() => balances(["ann"], bills), /bo is not/));
