import pytest

from learner.record import anchors
from learner.record.anchors import CHANGED, GONE, UNCHANGED, Anchor, Location
from tests.record.support import CART

SQL = "-- prices\n\nSELECT sum(price)\n  FROM items;\n\nDROP TABLE old;\n"


@pytest.mark.parametrize(
    ("source", "place"),
    [
        (CART, Location(UNCHANGED, 5, 7)),
        ("import os\n\n" + CART, Location(UNCHANGED, 7, 9)),
        ("\ufeff" + CART.replace("    ", "\t").replace("\n", "\r\n"), Location(UNCHANGED, 5, 7)),
        (CART.replace("round(sum", "round(\n  sum"), Location(UNCHANGED, 5, 8)),
        (CART.replace("class Cart", "class Basket"), Location(UNCHANGED, 5, 7)),
        (CART.replace("TAX = 0.2", "TAX = 0.3"), Location(UNCHANGED, 5, 7)),
        ("\n" + CART.replace(", 2)", ", 3)"), Location(CHANGED, 6, 8)),
        (CART.replace("def total", "def amount"), Location(UNCHANGED, 5, 7)),
        (CART.replace("def total", "def amount").replace(", 2)", ", 3)"), Location(GONE)),
        ("", Location(GONE)),
    ],
)
def test_a_function_is_found_again(source, place):
    anchor = anchors.make("cart.py", CART.encode(), 6)
    assert anchors.locate(anchor, source.encode()) == place


@pytest.mark.parametrize(
    ("source", "place"),
    [
        ("BEGIN;\n" * 20 + SQL, Location(UNCHANGED, 23, 24)),
        (SQL.replace(")\n  FROM", ") FROM"), Location(UNCHANGED, 3, 3)),
        (SQL.replace("DROP", "KEEP"), Location(UNCHANGED, 3, 4)),
        (SQL.replace("sum", "max"), Location(CHANGED, 3, 4)),
        ("-- nothing\n", Location(GONE)),
    ],
)
def test_a_passage_outside_any_function_is_found_again(source, place):
    anchor = anchors.make("prices.sql", SQL.encode(), 3)
    assert anchors.locate(anchor, source.encode()) == place


def test_overloads_are_told_apart():
    one, two = "int f(int a) { return 1; }\n", "int f(long a) { return 2; }\n"
    anchor = anchors.make("A.java", f"class A {{\n{one}{two}}}".encode(), 3)
    assert anchors.locate(anchor, f"class A {{\n{two}{one}}}".encode()) == Location(UNCHANGED, 2, 2)


def test_a_question_on_a_whole_file_sees_any_change():
    anchor = anchors.make("cart.py", CART.encode())
    assert anchors.locate(anchor, CART.encode() + b"\n\n").state == UNCHANGED
    assert anchors.locate(anchor, CART.encode() + b"x").state == CHANGED
    assert anchors.locate(anchor, None).state == GONE


def test_an_anchor_with_no_fingerprint_claims_no_change():
    assert anchors.locate(Anchor("prices.sql", 3), SQL.encode()) == Location(UNCHANGED, 3, 4)
