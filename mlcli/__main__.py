from mlcli.cli.main import run

run()
