from goldset.cli import main

main(prog_name="goldset")
