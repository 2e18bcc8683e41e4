"""Installing every view and macro, including those generated from the imported files and the stored models."""

from scoring.storage.database import Database, compute_fingerprint
from scoring.storage.statements import Sql, load_query
from scoring.storage.views import compute_bundled_fingerprint, install_definition, load_bundled_sql, sort_by_dependency
lazy from scoring.lists.staging import build_staging_views
lazy from scoring.storage.placeholders import expand_placeholders
lazy from scoring.training.score_macro import build_score_macro


def install_views(db: Database) -> None:
    """Recreate every view and macro, and reapply the name and address rules to stored contacts."""
    for definition in db.fetch_rows(load_query("pipeline/installed_definitions")):
        kind, schema_name, name = Sql(definition["kind"]), definition["schema_name"], definition["name"]
        db.execute(t"drop {kind} {schema_name:identifier}.{name:identifier}")
    db.execute("delete from staged.kept_homes")
    texts = {name: expand_placeholders(text) for name, text in load_bundled_sql().items()} | build_staging_views(db)
    for name in sort_by_dependency(texts):
        install_definition(db, name, texts[name])
    db.execute_script(load_query("pipeline/reclean_stored_contacts"))
    db.execute("delete from meta.installed_views")
    db.insert_rows("meta.installed_views", [{"fingerprint": compute_bundled_fingerprint()}])


def refresh_score_macro(db: Database) -> None:
    """Regenerate the macro models.score if the models in use have changed."""
    macro_inputs = db.fetch_row(load_query("pipeline/score_macro_inputs"))
    installed_key = macro_inputs.pop("models_key")
    if (key := compute_fingerprint(macro_inputs)) != installed_key:
        install_definition(db, "models.score", build_score_macro(db, macro_inputs))
        db.execute("update meta.installed_views set models_key = $key", key=key)
