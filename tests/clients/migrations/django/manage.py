import os
import sys

from django.conf import settings
from django.core.management import execute_from_command_line

CONTRIB = "admin auth contenttypes sessions sites flatpages redirects messages postgres"

settings.configure(
    DATABASES={"default": {"ENGINE": "django.db.backends.postgresql", "NAME": os.environ["PGDATABASE"]}},
    INSTALLED_APPS=[*(f"django.contrib.{app}" for app in CONTRIB.split()), "library"],
    SECRET_KEY="only for this test",
    SITE_ID=1,
)
execute_from_command_line([*sys.argv, "--skip-checks"])
