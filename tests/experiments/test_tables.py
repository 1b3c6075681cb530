from feedstill.experiments.tables import Cell, ResultTable, to_csv

TABLE = ResultTable(
    ["system", "MAP"], [[Cell("a_b|<i>&\\x"), Cell("0.5", best=True, significant=True)]], "5%"
)


def test_names_stay_text_in_markdown():
    assert r"| a\_b\|\<i\>\&\\x | **0.5**\* |" in TABLE.to_markdown()


def test_names_stay_text_in_latex():
    row = r"a\_b\textbar{}\textless{}i\textgreater{}\&\textbackslash{}x & \textbf{0.5}\rlap{$^{*}$} \\"
    assert row in TABLE.to_latex()
    assert r"\caption{5\%}" in TABLE.to_latex()


def test_names_stay_text_in_a_spreadsheet():
    assert to_csv([{"system": "=1+1"}, {"system": "a,b", "gain": -1}]) == 'system,gain\n\'=1+1,\n"a,b",-1\n'
