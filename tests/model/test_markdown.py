import pytest

from goldset.model.markdown import escape


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("Call get_order, thanks!", "Call get_order, thanks!"),
        ("a | b\n# <i>_c_</i>", r"a \| b \# \<i\>\_c\_\</i\>"),
        ("![x](y) $1$ !12", r"!\[x\](y) \$1\$ \!12"),
        ("@team see https://example.com", "@\u2060team see https:\u2060//example.com"),
    ],
)
def test_text_stays_text(text, written):
    assert escape(text) == written
