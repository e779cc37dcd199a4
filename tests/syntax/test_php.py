"""What is particular to PHP. The rest is in test_conformance.py."""

import pytest

from learner.errors import LearnerError
from learner.fill import holes
from learner.project import testrun
from learner.syntax.functions import functions_in

CART = """\
<?php
namespace Shop;

use Shop\\Money\\{Tax, Coin as Piece};

class Cart {
    public function total(array $prices): int {
        $sum = 0;
        foreach (array_filter($prices) as $price) {
            $sum += Tax::on($price);
        }
        error_log("total " . ($sum > 1));
        return Rounding::up($sum);
    }
    private function secret() { return 1; }
}
"""
PROJECT = {
    "src/Cart.php": CART,
    "src/Rounding.php": "<?php\nnamespace Shop;\nclass Rounding {}\n",
    "src/Money/Tax.php": "<?php\nnamespace Shop\\Money;\nclass Tax {}\n",
    "src/Money/Coin.php": "<?php\nnamespace Shop\\Money;\nclass Coin {}\n",
    "src/Other/Rounding.php": "<?php\nnamespace Shop\\Other;\nclass Rounding {}\n",
    "tests/CartTest.php": "<?php\nuse Shop\\Cart;\nclass CartTest {}\n",
    "vendor/bin/phpunit": "",
}


def test_methods_have_their_classes_names():
    found = functions_in("Cart.php", CART.encode())
    assert [function.name for function in found] == ["Cart.total", "Cart.secret"]


def test_a_loop_is_cut_and_the_log_is_not():
    cut = holes.cut("Cart.php", CART.encode(), count=9, function="total")
    assert [hole.answer_in(CART.encode()) for hole in cut.holes] == [
        "array_filter($prices)",
        "$sum += Tax::on($price)",
        "Rounding::up($sum)",
    ]


def test_no_marker_goes_where_it_would_be_printed_as_html():
    page = b"<p>\n<?php if ($a > $b): ?>\nmore\n<?php endif; ?>\n</p>\n"
    with pytest.raises(LearnerError, match="no condition"):
        holes.cut("page.php", page, count=1)


def test_the_map_follows_use_and_namespaces(sandbox):
    repo = sandbox.repo(PROJECT)
    modules = sandbox.run("course", "map", "--json", cwd=repo).json["modules"]
    [cart] = [module for module in modules if module["path"] == "src/Cart.php"]
    assert cart["imports"] == ["src/Money/Coin.php", "src/Money/Tax.php", "src/Rounding.php"]
    assert [symbol["name"] for symbol in cart["symbols"]] == ["Cart", "Cart.total"]
    assert cart["tests"] == ["tests/CartTest.php"]
    assert testrun.detect(str(repo.root), "src/Cart.php") == "vendor/bin/phpunit"
