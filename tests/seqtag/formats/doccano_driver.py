"""Imports a batch into a new doccano project, edits it, and exports it. doccano's Python runs this.

Arguments: the batch, the ZIP to write, and "shared" or "separate" annotations. In the first text,
a second member marks the first two characters as NEW.
"""

import json
import shutil
import sys


def main(batch, archive, kind):
    import backend.cli  # noqa: F401  It sets up doccano's paths and database.
    import django

    django.setup()
    from data_export.celery_tasks import export_dataset
    from data_import.celery_tasks import import_dataset
    from django.contrib.auth.models import User
    from django.core import files, management
    from django_drf_filepond.models import TemporaryUpload
    from django_drf_filepond.utils import _get_file_id
    from label_types.models import SpanType
    from labels.models import Span
    from projects.models import Member, SequenceLabelingProject
    from roles.models import Role

    management.call_command("migrate", verbosity=0)
    management.call_command("create_roles")
    owner, member = (User.objects.get_or_create(username=name)[0] for name in ("ida", "kim"))
    task = "SequenceLabeling"
    project = SequenceLabelingProject.objects.create(
        name="Letters", project_type=task, collaborative_annotation=kind == "shared"
    )
    for user in owner, member:
        Member.objects.create(project=project, user=user, role=Role.objects.first())
    with open(batch, "rb") as file:
        upload = TemporaryUpload.objects.create(
            upload_id=_get_file_id(),
            file_id=_get_file_id(),
            file=files.File(file, "batch.jsonl"),
            upload_name="batch.jsonl",
            upload_type="F",
        )
    errors = import_dataset(owner.id, project.id, "JSONL", [upload.upload_id], task)["error"]
    first = project.examples.order_by("id").first()
    first.spans.all().delete()
    label = SpanType.objects.create(project=project, text="NEW")
    Span.objects.create(example=first, user=member, label=label, start_offset=0, end_offset=2)
    shutil.copy(export_dataset(project.id, "JSONL"), archive)
    json.dump({"errors": errors, "texts": project.examples.count()}, sys.stdout)


if __name__ == "__main__":
    main(*sys.argv[1:])
