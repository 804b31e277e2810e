"""From a row under any column names to a case in goldset's terms.

Which field: `fields` lists them with their usual names, `names` guesses from a name, and `columns` adds `--map`.
What value: `values`, `lists`, `calls` and `messages` read how people write them.
Together: `whole_row` chooses among a row's columns, `filling` puts each into its field, and `second_look` judges
the finished case.
"""
