"""The bundled data sets, installed as `mlcli.datasets`."""
