from graphlib import TopologicalSorter

import grimp


def test_no_modules_import_each_other_even_inside_functions():
    graph = grimp.build_graph("mlcli", exclude_type_checking_imports=True, cache_dir=None)
    imported = {each: graph.find_modules_directly_imported_by(each) for each in graph.modules}
    # A CycleError names the modules.
    order = list(TopologicalSorter(imported).static_order())
    assert order.index("mlcli.core.dataset") < order.index("mlcli.api")
