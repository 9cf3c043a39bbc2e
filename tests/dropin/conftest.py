import shutil

import pytest

from tests.harness.foreign.project import Project, start_project


@pytest.fixture(scope="session")
def fresh_project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    start_project(folder)
    return folder


@pytest.fixture
def project(fresh_project, tmp_path):
    return Project(shutil.copytree(fresh_project, tmp_path / "project"))
