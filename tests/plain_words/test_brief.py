def test_the_brief_has_modules_the_test_command_and_findings(orders):
    summary = orders.run("brief").summary

    assert "src/orders.py: compute_total, apply_discount, total_with_tax" in summary
    assert "`python -m pytest`" in summary
    assert "subtotl" in summary


def test_a_large_project_still_fits_one_screen(project):
    files = {f"part{n % 20}/module{n}.py": f"def job{n}():\n    return lost\n" for n in range(80)}

    summary = project.write(files).run("brief").summary

    assert len(summary.splitlines()) <= 30
    assert "the largest 14 of 80" in summary


def test_an_application_is_shown_by_its_parts_and_not_by_its_migrations(project):
    files = {
        "shop/models.py": "class Order: ...\n",
        "shop/urls.py": "urlpatterns = []\n",
        "shop/migrations/0001_initial.py": "class Migration: ...\n" * 50,
    }

    summary = project.write(files).run("brief").summary

    assert "models in shop/models.py; routes in shop/urls.py; 1 migration file" in summary
    assert "0001_initial" not in summary
