import assert from "node:assert/strict";
import test from "node:test";
import { split } from "../split.js";

test("an even bill gives equal shares", () => assert.deepEqual(split(900, 3), [300, 300, 300]));
test("the first people pay the odd cents", () => assert.deepEqual(split(11, 3), [4, 4, 3]));
test("one person pays it all", () => assert.deepEqual(split(5, 1), [5]));
test("nobody is too few", () => assert.throws(() => split(5, 0), RangeError));
