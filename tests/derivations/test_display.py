"""What a notebook shows."""

from matplotlib.mathtext import MathTextParser

from symirt.symbolic import (
    UNIT_INTERVAL,
    Eq,
    Equal,
    MaxEnt,
    Positive,
    System,
    categories,
    category,
    claim,
    exp,
    log,
    positive,
    process,
    rate,
    theta,
)

alpha, (x, y) = positive("alpha"), process("x y")


def lines(block):
    """Each line of a block, once Matplotlib has parsed it as LaTeX."""
    found = block.removeprefix(r"$$\begin{gathered}").removesuffix(r"\end{gathered}$$")
    for line in found.split(r" \\ "):
        MathTextParser("path").parse(f"${line}$")
    return found.split(r" \\ ")


def test_a_system_shows_each_equation():
    system = System(Eq(rate(x), alpha), Eq(rate(y), 1 - x(theta)))
    assert lines(system._repr_latex_()) == [
        r"x'(\theta) = \alpha",
        r"y'(\theta) = 1 - x{\left(\theta \right)}",
    ]


def test_a_law_shows_its_exponent_and_support():
    [rating] = lines(MaxEnt(categories(), {category: theta}, counts=True)._repr_latex_())
    assert (
        rating
        == r"p(x) \propto \exp\left(\theta x + \beta_{x}\right), \qquad x \in \{0, \dots, K\}"
    )
    [slider] = lines(MaxEnt(UNIT_INTERVAL, {log(UNIT_INTERVAL.variable): alpha})._repr_latex_())
    assert slider.endswith("0 < x < 1")


def test_a_claim_shows_its_words_as_text_and_its_facts():
    @claim("Author (2020)")
    def rises():
        """It is <b>a*b</b>."""
        return [Positive(exp(theta)), Equal(alpha * theta, 0.5)]

    heading, block = rises._repr_markdown_().split("\n\n")
    assert heading == "**Claim** (Author (2020)): It is &#60;b&#62;a&#42;b&#60;/b&#62;."
    assert lines(block) == [r"e^{\theta} > 0", r"\alpha \theta = \frac{1}{2}"]


def test_a_claim_that_raises_says_so():
    assert claim(lambda: 1 / 0)._repr_markdown_().endswith("cannot be shown: division by zero")
