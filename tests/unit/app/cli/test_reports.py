from plywave.cli.reports import print_table


def test_a_table_lines_up_with_wide_and_combining_characters(capsys):
    print_table(["NAME", "COST"], [["华容道", 81], ["A\u0302ne", 116], ["Klotski", 5]])
    assert capsys.readouterr().out.splitlines() == [
        "NAME     COST",
        "华容道     81",
        "A\u0302ne       116",
        "Klotski     5",
    ]
