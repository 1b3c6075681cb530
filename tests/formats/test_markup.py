import pytest
from hypothesis import given
from hypothesis import strategies as st

from feedstill.formats.markup import html_to_text, tidy, title_to_text


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<p>a</p><p>b</p>c<br/>d<TD>e", "a b c d e"),
        ("<b>W</b>ord, <A HREF=x>link</A>.", "Word, link."),
        ("a<script>if (x<y) '</p>'</script> <STYLE type=x>p {}</STYLE>b", "a b"),
        ("<script src='x'/>kept", "kept"),
        ("a <!-- <p>hidden</p> --> b <![endif]> <?php x ?>", "a b"),
        ("<img alt='a > b' title=\"<i>\">c <img alt=it's>d", "c d"),
        ("1 <= m < n, 0<=x<1 and a>b", "1 <= m < n, 0<=x<1 and a>b"),
        ("write to <me@example.org>", "write to <me@example.org>"),
        ("&lt;b&gt; is &amp;amp; caf&eacute;&nbsp;&#146;&#x41;", "<b> is &amp; café ’A"),
        ("AT&T ?a=1&copy=2 &notes; x&nbsp y", "AT&T ?a=1&copy=2 &notes; x y"),
        ("&#55357;&#56832; &#xD83D;&#xDE00; &#xD800; &#x110000;", "😀 😀 \ufffd \ufffd"),
        ('cut short <a href="http://exam', "cut short"),
        ("<![CDATA[inside]]>", "inside"),
        ("a <!--more--/>b", "a b"),
        (r"$0<q \leq 1$ on $d>2$", r"$0<q \leq 1$ on $d>2$"),
        ("if a<b and c>d, or 0<p and q=2 with n>3", "if a<b and c>d, or 0<p and q=2 with n>3"),
        (
            "<td nowrap>a<video controls loop>b<img alt src='x'>c<p data-x >d<br />e<a\nhref = x>f",
            "a b c d ef",
        ),
    ],
)
def test_html(markup, text):
    assert html_to_text(markup) == text


def test_a_title_is_html_only_if_it_shows_it():
    assert title_to_text("vector<int> &amp; <div> soup") == "vector<int> & <div> soup"
    assert title_to_text("<em>Dune</em> reviewed") == "Dune reviewed"


def test_tidy():
    assert tidy(" a \r\n\t b\xa0 c\0d \ud800 it\x92s hy\xadphen ") == "a b c d it’s hyphen"


PIECES = [*"<>&;#\"'=/ \n\0\ud800", "<a ", "<p>", "<!--", "<script>", "&#55357;", "&#56832;", "&#0;", "x"]


@given(st.lists(st.sampled_from(PIECES)).map("".join))
def test_text_is_always_valid_and_tidy(markup):
    text = html_to_text(markup)
    assert text.encode().decode() == " ".join(text.split())
    assert "\0" not in text
