import pytest

import judgekit


def test_a_tsv_that_quotes_nothing_keeps_its_quotation_marks(shop):
    shop.ok("import", shop.write("a.tsv", 'id\toutput\na\t"Hey Jude" by them\nb\t"open\nc\tplain\n'))
    assert judgekit.Project().items()["output"].tolist() == ['"Hey Jude" by them', '"open', "plain"]


def test_a_tsv_with_quoted_line_breaks_and_an_open_quote_is_still_refused(shop):
    with pytest.raises(judgekit.InputError, match="line 4: a quote is not closed"):
        judgekit.Project().import_items(shop.write("a.tsv", 'id\toutput\na\t"two\nlines"\nb\t"open\n'))
