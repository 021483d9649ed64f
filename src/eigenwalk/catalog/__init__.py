"""Everything that a study can name, each declared once. Imports no numeric library."""

from eigenwalk.catalog import baselines, generators, neural, propagation, spectral, tasks, walks

METHODS = {
    method.name: method
    for method in (*spectral.METHODS, *walks.METHODS, *propagation.METHODS, *neural.METHODS, *baselines.METHODS)
}
TASKS = {task.name: task for task in tasks.TASKS}
GENERATORS = {generator.name: generator for generator in generators.GENERATORS}
BUILTIN_GRAPHS = ("karate",)
