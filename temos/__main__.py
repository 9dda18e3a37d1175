from temos.cli import main

main(prog_name="temos")
