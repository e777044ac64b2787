"""A Django field among namesakes. `$name` is renamed, and `?name` is in doubt."""

import textwrap

import pytest

from support import Project

MODELS = """
    from django.db import models
    class Shelf(models.Model):
        $label = models.CharField(max_length=9)
    class Book(models.Model):
        label = models.CharField(max_length=9)
        cover = models.FileField()
        shelf = models.ForeignKey(Shelf, models.CASCADE)
    """
FORM = """
    from django import forms
    from shop.models import Shelf
    class Edit(forms.ModelForm):
        class Meta:
            model = Shelf
            fields = ["$label"]
    """
HEAD = """
    import json
    from django.contrib import admin
    from django.db.models import F
    from django.db.models.signals import post_save
    from django.dispatch import Signal, receiver
    from django.http import HttpResponse, JsonResponse
    from django.shortcuts import get_object_or_404, render
    from django.urls import path, reverse
    from django.views import generic
    from shop.forms import Edit
    from shop.models import Book, Shelf
    """

FOLLOWED = {
    "an unknown object, beside a translated label": """
        from django.utils.translation import gettext_lazy as _
        TITLE, EMPTY = _("label"), "There is no {}.".format("label")
        def show(shelf): return shelf.$label
        """,
    "a field of a message that is filled on the spot": """
        from django.utils.translation import gettext as _
        def rows(): return Shelf.objects.values()
        def show(): return _("No %(label)s.") % {"label": 1}
        """,
    "conditions that reach their queries through variables": """
        from django.db.models import Q
        def find(more):
            other = Q()
            mine = Q($label="a")
            if mine:
                mine |= Q($label="b")
            both = ~mine & Q(pk=1)
            other = other | Q(label="c")
            return Shelf.objects.filter(both), Book.objects.exclude(other)
        """,
    "the form that a generic view is handed": """
        class Stamped:
            def form_valid(self, form): form.instance.$label = "a"
        class Change(Stamped, generic.UpdateView):
            form_class = Edit
        class Copy(generic.CreateView):
            model = Shelf
            fields = ["$label"]
            def form_valid(self, form): return form.instance.$label, form.save().$label
        """,
    "an unknown object that is called as its model is": """
        def show(shelf, book): return shelf.$label, book.label
        """,
    "a call, which no column takes": """
        class Printer:
            def label(self, text): return text
        def show(item): return item.label("a")
        """,
    "a key that only fills another model": """
        def make(**values): return Shelf.objects.filter(**values)
        def values(): return {"label": "a"}
        def book(): return Book(**values())
        """,
    "a lookup that passes a relation of an unknown model": """
        from django.db.models import Q
        wanted = Q(shelf__$label="a") | Q(book__label="b")
        """,
    "a keyword of a method that only the project has": """
        class Mailer:
            def announce(self, label): pass
        def send(thing): thing.announce(label="a")
        """,
    "a folder's name, and an error's code": """
        import os
        from django.core.exceptions import ValidationError
        def fail(root): raise ValidationError(os.path.join(root, "label"), code="label")
        """,
    "what Django's own signal sends": """
        @receiver(post_save)
        def saved(sender, **kwargs): return kwargs["label"]
        """,
    "a key in a list that is replied": """
        def rows():
            found = []
            for each in Shelf.objects.all():
                found.append({"label": each.$label})
            return found
        def view(request): return JsonResponse({"rows": rows()})
        """,
    "a key that is dumped into a reply": """
        def view(request):
            data = {}
            data["label"] = 1
            return HttpResponse(json.dumps([data]))
        """,
    "a relation of an unknown object": """
        def show(item): return item.shelf.$label, item.book_set.filter(label="a")
        """,
    "a signal's instance": """
        @receiver(post_save, sender=Shelf)
        def one(sender, instance, **kwargs): return instance.$label
        def other(sender, instance, **kwargs): return instance.label
        post_save.connect(other, sender=Book)
        """,
    "a signal's keyword, beside another splat": """
        done = Signal()
        def make(**values): return Book(**values)
        done.send(sender=Shelf, label=1)
        """,
    "an expression that is assigned to a row": """
        row = Shelf.objects.get()
        row.$label = F("$label")
        """,
    "a list that is filled and sorted": """
        def ordered():
            rows = []
            rows.append(Shelf())
            return sorted(rows, key=lambda row: row.$label)
        """,
    "lists that an admin builds": """
        @admin.register(Shelf)
        class Shelves(admin.ModelAdmin):
            list_display = ["short"]
            list_display.append("$label")
            @admin.display(ordering="$label")
            def short(self, row): return row.$label
            def get_fieldsets(self, request, obj=None):
                fields = ["$label"]
                return [("Main", {"fields": [*fields, "$label"]})]
            def formfield_for_dbfield(self, db_field, request):
                return db_field.name == "$label"
        @admin.register(Book)
        class Books(admin.ModelAdmin):
            def get_readonly_fields(self, request, obj=None): return ["label"]
        """,
    "a route's argument": """
        class Page(generic.View):
            def get(self, request, *args, **kwargs):
                return Shelf.objects.get($label=self.kwargs["label"])
        urlpatterns = [path("<label>/", Page.as_view(), name="page")]
        reverse("page", kwargs={"label": 1})
        """,
    "a key of a function's own keywords": """
        def make(**kwargs): return Shelf($label=kwargs.get("label"))
        make(label="a")
        """,
    "a list that is returned": """
        def books():
            rows = []
            rows.append(Book())
            return rows
        def covers(): return [each.label for each in books()]
        """,
    "a view whose own method gives another model's row": """
        class Page(generic.DetailView):
            model = Shelf
            def get_object(self, queryset=None): return Book.objects.get(pk=1)
            def title(self): return self.object.label, self.get_object().label
        """,
    "a view whose own method gives another model's rows": """
        class Page(generic.ListView):
            model = Book
            def get_queryset(self): return Shelf.objects.all()
            def titles(self): return [each.$label for each in self.object_list]
        """,
    "a row from the query set that a view is handed": """
        class Page(generic.DetailView):
            model = Book
            def title(self): return self.get_object(Shelf.objects.all()).$label
        """,
    "a view's query set, which comes before its model": """
        class Page(generic.DetailView):
            model = Book
            queryset = Shelf.objects.all()
            def title(self): return self.object.$label
        """,
    "a file's path": 'render(None, "shop/label/list.html")\n',
}

DOUBTED = {
    "a condition that serves two models": """
        from django.db.models import Q
        def find():
            wanted = Q(?label="a")
            return Shelf.objects.filter(wanted), Book.objects.filter(wanted)
        """,
    "a condition that leaves its function": """
        from django.db.models import Q
        def find():
            wanted = Q(?label="a")
            return Shelf.objects.filter(wanted), wanted
        """,
    "a column's name that is put into SQL": """
        QUERY = "SELECT {} FROM shop_shelf".format("?label")
        """,
    "an unknown object that is called as two classes are": """
        class ShelfRow:
            label = 1
        def show(shelf): return shelf.?label
        """,
    "a key that fills another model, and goes elsewhere too": """
        def make(client):
            values = {"?label": "a"}
            Book(**values)
            client.send(values)
        """,
    "a replied key that also goes to a form": """
        def rows(): return [{"?label": 1}]
        def view(request): return JsonResponse(rows())
        Edit(rows()[0])
        """,
    "a replied key that is looked up by a field's name": """
        def view(request, field):
            hints = {"?label": "a"}
            return JsonResponse(hints[field.name])
        """,
    "a replied key in a mapping that other code shares": """
        def view(request, form):
            data = form.initial
            data["?label"] = 1
            return JsonResponse(data)
        """,
    "a route whose arguments make a query": """
        class Page(generic.View):
            def get(self, request, **kwargs): return get_object_or_404(Shelf, **self.kwargs)
        urlpatterns = [path("<?label>/", Page.as_view())]
        """,
    "a route whose arguments go to a form": """
        def page(request, **kwargs): return Edit(kwargs)
        urlpatterns = [path("<?label>/", page)]
        """,
    "an admin's list that serves two models": """
        @admin.register(Shelf)
        class Shelves(admin.ModelAdmin):
            list_display = ["?label"]
            def get_fields(self, request): return ["?label"]
        @admin.register(Book)
        class Books(Shelves): pass
        """,
    "an admin that is registered for two models": """
        class Both(admin.ModelAdmin):
            list_display = ["?label"]
        admin.site.register(Shelf, Both)
        admin.site.register(Book, Both)
        """,
    "a view's fields, which a subclass keeps for another model": """
        class Change(generic.UpdateView):
            model = Shelf
            fields = ["?label"]
        class ChangeBook(Change):
            model = Book
        """,
    "a view's fields, which a route gives another model": """
        class Change(generic.UpdateView):
            model = Shelf
            fields = ["?label"]
        urlpatterns = [path("a/", Change.as_view()), path("b/", Change.as_view(model=Book))]
        """,
    "an inline's object, which is its parent's row": """
        class Books(admin.TabularInline):
            model = Book
            def get_extra(self, request, obj=None): return len(obj.?label)
        """,
    "a receiver that is also connected out of sight": """
        @receiver(post_save, sender=Shelf)
        def tell(sender, instance, **kwargs): return instance.?label
        for each in [tell]: post_save.connect(each, sender=Book)
        """,
    "a function's own keywords, which a form fills": """
        def show(**kwargs): return kwargs["?label"]
        def view(form: Edit): return show(**form.cleaned_data)
        """,
    "a keyword that is compared with a row": """
        def check(row, **expected): assert row == expected
        check(None, ?label=1)
        """,
    "a keyword that goes on to a query of an unknown model": """
        from django.db.models import QuerySet
        def find(rows: QuerySet, **tests): return rows.filter(**tests)
        find(None, ?label=1)
        """,
    "a signal's keyword that a receiver hands on": """
        done = Signal()
        @receiver(done)
        def keep(sender, signal, **kwargs): sender.objects.create(**kwargs)
        done.send(sender=Shelf, ?label=1)
        """,
    "a list that other code may add to": """
        def first(fill):
            rows = []
            rows.append(Book())
            fill(rows)
            return rows[0].?label
        """,
    "a value that an admin compares": """
        @admin.register(Shelf)
        class Shelves(admin.ModelAdmin):
            def get_fields(self, request, obj=None):
                kinds = ["?label"]
                return [] if obj.pk in kinds else ["id"]
        """,
}


def site(code, path="shop/views.py", **more):
    code = textwrap.dedent(HEAD) + textwrap.dedent(code)
    return {"shop/models.py": MODELS, "shop/forms.py": FORM, path: code, **more}


def assert_renamed(source):
    assert source.project.apply(source.rename()).contents() == source.expected()


def assert_doubted(source):
    doubted = {(path, line) for path, line, _ in source.places("?")}
    assert {(each.path, each.line) for each in source.rename().findings} == doubted


@pytest.mark.parametrize("code", FOLLOWED.values(), ids=FOLLOWED)
def test_tells_the_field_from_its_namesakes(marked, code):
    assert_renamed(marked(site(code)))


@pytest.mark.parametrize("code", DOUBTED.values(), ids=DOUBTED)
def test_stops_where_a_namesake_may_be_the_field(marked, code):
    assert_doubted(marked(site(code)))


TEST_OF_REPLY = """
    def test_it(client):
        rows = client.get("/").json()
        assert rows[0]["?label"] and rows == [{"?label": 1}]
    """


def test_a_test_may_read_a_key_that_a_view_writes_out(marked):
    assert_renamed(marked(site(TEST_OF_REPLY.replace("?", ""), "test_shop.py")))


@pytest.mark.parametrize(
    "view",
    [
        "def problems(form): return form.errors",
        "import json\nfrom shop.forms import Edit\njson.dumps([each.name for each in Edit()])",
    ],
)
def test_a_reply_may_hold_the_names_of_a_forms_inputs(marked, view):
    assert_doubted(marked(site(TEST_OF_REPLY, "test_shop.py", **{"shop/views.py": view})))


def test_a_generic_view_types_its_form_and_the_model_of_its_route(marked):
    code = """
        class Change(generic.FormView):
            form_class = Edit
            template_name = "shop/change.html"
        urlpatterns = [path("", generic.ListView.as_view(model=Shelf))]
        """
    pages = {
        "shop/templates/shop/change.html": "{{ form.$label }}\n",
        "shop/templates/shop/shelf_list.html": "{% for x in object_list %}{{ x.$label }}\n",
    }
    assert_renamed(marked(site(code, **pages)))


MANAGED = """
    from django.db import models
    class Entries(models.QuerySet):
        def tagged(self, label): return self.none()
    class Ledger(models.Manager{made}):
        {maker}
        def create(self, label): return self.get_queryset().create($label=label)
        def first_with(self, text): return super().get($label=text)
        def tagged(self, label): return self.get_queryset().filter($label=label)
    class Entry(models.Model):
        $label = models.CharField(max_length=9)
        objects = Ledger()
    class Book(models.Model):
        label = models.CharField(max_length=9)
    Entry.objects.create(label="a"), Entry.objects.all().create($label="a")
    """


@pytest.mark.parametrize(
    ("made", "maker"),
    [
        ("", ""),
        (".from_queryset(Entries)", ""),
        ("", "def get_queryset(self): return Entries(self.model)"),
    ],
)
def test_a_query_set_lacks_the_methods_of_its_manager(marked, made, maker):
    assert_renamed(marked({"shop/models.py": MANAGED.format(made=made, maker=maker)}))


SHOWS = 'def show(request): return render(request, "row.html", {"row": Shelf(), "other": Book()})'


def test_a_templates_variable_is_followed_through_a_filter_and_into_a_block(marked):
    view = 'def show(request): return render(request, "row.html", {"rows": Shelf.objects.all()})'
    files = {
        "shop/templates/base.html": """
            {% for book in rows %}{% block row %}{% endblock %}{% endfor %}
            """,
        "shop/templates/row.html": """
            {% extends "base.html" %}
            {% block row %}{{ book.$label }}{% endblock %}
            {% block foot %}{% with book=rows|first %}{{ book.$label }}{% endwith %}{% endblock %}
            """,
    }
    assert_renamed(marked(site(view, **files)))


def test_a_test_that_expects_a_template_gives_it_no_context(marked):
    files = {
        "shop/templates/row.html": "{{ row.$label }} {{ other.label }}\n",
        "test_shop.py": """
            def test_it(case, response):
                case.assertTemplateUsed(response, "row.html")
                assert response.context["row"].$label != response.context[0]["other"].label
            """,
    }
    assert_renamed(marked(site(SHOWS, **files)))


@pytest.mark.parametrize(
    ("path", "use", "certainty"),
    [
        ("shop/templates/row.html", "{{ row.book_set.first.label }}", "proved"),
        ("shop/templates/row.html", "{{ shelf.book_set.first.label }}", "inferred"),
        ("use.py", "from shop.models import Shelf; Shelf().book_set.get(label=1)", "proved"),
        ("use.py", "lambda x: x.book_set.get(label=1)", "inferred"),
        ("use.py", "lambda x: [each.label for each in x.book_set.all()]", "inferred"),
        ("test_it.py", "lambda reply: reply.context['other'].label", "inferred"),
    ],
)
def test_a_type_that_rests_on_a_name_is_not_called_proved(marked, path, use, certainty):
    project = marked(site(SHOWS, **{path: f"{use}\n"})).project

    rows = project.run("references", target="Book.label").data["references"]
    renamed = project.run("rename", target="Book.label", newName="title")

    assert [each["certainty"] for each in rows if each["path"] == path] == [certainty]
    assert any(path in each.reason for each in renamed.unchecked) == (certainty == "inferred")


@pytest.mark.parametrize(("read", "status"), [("request.POST", "proposed"), ("1", "refused")])
def test_what_else_is_read_tells_djangos_request_from_the_projects(marked, read, status):
    source = marked(f"""
        from django.db import models
        class Leave(models.Model):
            $user = models.IntegerField()
        class LeaveRequest(models.Model):
            user = models.IntegerField()
        def show(request): return request.user, {read}
        """)
    assert source.rename().status == status


def test_a_key_for_another_generic_view_is_not_a_routes_parameter(marked):
    code = """
        from django.urls import path, reverse
        from django.views import generic
        class Refresh(generic.DetailView):
            def post(self, request, $ident): pass
        class Drop(generic.DeleteView): pass
        urlpatterns = [
            path("<$ident>/", Refresh.as_view(), name="refresh"),
            path("<ident>/drop/", Drop.as_view(), name="drop"),
        ]
        reverse("refresh", kwargs={"$ident": 1}), reverse("drop", kwargs={"ident": 1})
        """
    assert_renamed(marked(code))


def test_a_templates_variable_is_known_by_its_other_attributes(marked):
    page = "{{ x.label }} {{ x.cover }} {{ x.shelf }}\n"
    assert_renamed(marked(site("", **{"shop/templates/row.html": page})))


@pytest.mark.parametrize(
    ("field", "code"),
    [
        ("user", "def greet(request): return request.user"),
        ("name", "def title(book: Book): return book.cover.name"),
        ("status", "JsonResponse({}, status=400)"),
        ("text", "HttpResponse(content_type='text/plain')"),
        ("views", "LOADED = 'shop.views'"),
    ],
)
def test_djangos_own_names_are_no_field(marked, field, code):
    files = {path: text.replace("$label", f"${field}") for path, text in site(code).items()}
    assert_renamed(marked(files))


@pytest.mark.parametrize(
    "code",
    [
        "def price(row, side): return getattr(row, f'{side}_price')",
        "def price(side):\n    name = side + '_price'\n    return getattr(Shelf(), name)",
        "def best(side): return Shelf.objects.order_by('-%s_price' % side)",
        "def cell(side): return Shelf.objects.values()[0][f'{side}_price']",
        "def total(kind): return F('net_{}'.format(kind))",
    ],
)
def test_a_name_that_is_put_together_elsewhere_is_a_doubt(marked, code):
    files = {path: text.replace("$label", "$net_price") for path, text in site(code).items()}
    assert [each.path for each in marked(files).rename().findings] == ["shop/views.py"]


def test_an_object_that_copies_the_models_fields_is_a_doubt(marked):
    history = "class Records:\n    def contribute_to_class(self, cls, name): pass\n"
    models = """
        from django.db import models
        from shop.history import Records
        class Shelf(models.Model):
            $label = models.CharField(max_length=9)
            ?past = Records()
        """
    assert_doubted(marked({"shop/models.py": models, "shop/history.py": history}))


@pytest.mark.parametrize("expected", ["'Label:' in page", "label == 'Label'"])
def test_a_label_that_a_test_expects_is_a_doubt(marked, expected):
    test = f"def test_it(page, label):\n    assert {expected}  # ?here\n"
    assert_doubted(marked(site("", **{"test_shop.py": test})))


def test_a_row_from_a_data_file_may_be_what_a_template_shows(marked):
    more = {
        "shop/templates/row.html": "{{ x.?label }} {{ x.cover }} {{ x.shelf }}\n",
        "rows.json": '{"label": 1, "cover": 2, "shelf": 3}\n',
    }
    findings = marked(site("", **more)).rename().findings
    assert "shop/templates/row.html" in {each.path for each in findings}


@pytest.fixture
def library(tmp_path, monkeypatch):
    text = """
        from django.db import models
        class Dated(models.Model):
            made = models.DateField()
            class Meta: abstract = True
        class Worker:
            def run(self): return self.model
        def get_model(*label): return MODELS[label]
        """
    folder = Project(tmp_path / "site-packages").write({"helpers.py": text}).root
    monkeypatch.setenv("PYTHONPATH", str(folder))


DATED = """
    from django.db import models
    from helpers import Dated
    class Shelf(Dated):
        $label = models.CharField(max_length=9)
        def get_absolute_url(self): return self.$label
    Shelf().get_absolute_url()
    """


def test_a_librarys_abstract_model_is_known_as_djangos(marked, library):
    source = marked({"shop/models.py": DATED})
    assert "since Django calls it" in source.rename(target="Shelf.get_absolute_url").summary
    assert_renamed(source)


@pytest.mark.parametrize(("attribute", "status"), [("model", "refused"), ("table", "proposed")])
def test_a_base_gets_a_model_only_by_an_attribute_that_it_names(marked, library, attribute, status):
    code = f"import helpers\nclass Mine(helpers.Worker):\n    {attribute} = Shelf\n"
    assert marked(site(code)).rename().status == status


def test_a_query_means_no_form_or_test_case(marked):
    assert_renamed(
        marked("""
            import unittest
            from django import forms
            from django.db import models
            class Shelves(models.Manager):
                def make(self): return self.model().$label
            class Shelf(models.Model):
                $label = models.CharField(max_length=9)
                objects = Shelves()
            class Case(unittest.TestCase):
                def setUp(self): self.label = 1
            def find(rows): return rows.order_by("$label")
            """)
    )


def test_a_use_that_may_be_a_librarys_member_too_is_named(marked):
    code = "def show(flag):\n    thing = Shelf() if flag else 'a'\n    return thing.title\n"
    files = {path: text.replace("$label", "$title") for path, text in site(code).items()}

    assert "shop/views.py:14 may also be `str.title`" in marked(files).rename().summary


def test_a_string_in_code_does_not_mean_a_tag(marked):
    tags = """
        from django import template
        register = template.Library()
        @register.simple_tag
        def $followers(): return {"followers": 1}
        """
    page = "{% load people %}{% $followers %}\n"
    assert_renamed(marked({"shop/templatetags/people.py": tags, "shop/templates/a.html": page}))


def test_a_key_of_its_own_context_does_not_mean_an_inclusion_tag(marked):
    tags = """
        from django import template
        register = template.Library()
        @register.inclusion_tag("count.html")
        def $followers(): return {"followers": 1}
        """
    assert_renamed(marked({"shop/templatetags/people.py": tags}))


@pytest.mark.parametrize(
    ("register", "text"),
    [
        ("simple_tag", '"{% load people %}{% $shout " + word + " %}"'),
        ("simple_tag", 'f"{{% load people %}}{{% $shout {word} %}}"'),
        ("simple_tag", '"{%% $shout %s %%}" % word'),
        ("filter", '"{% load people %}{{ " + word + "|$shout }}"'),
        ("filter", '"{% if " + word + "|$shout %}a{% endif %}"'),
    ],
)
def test_a_tag_is_followed_into_a_template_that_code_puts_together(marked, register, text):
    tags = "from django import template\nregister = template.Library()\n"
    tags += f"@register.{register}\ndef $shout(word): pass\n"
    page = f"def page(word): return {text}\n"
    assert_renamed(marked({"shop/templatetags/people.py": tags, "test_people.py": page}))


def test_credentials_do_not_mean_a_routes_parameter(marked):
    code = """
        from django.test import Client
        from django.urls import path
        def profile(request, $username): pass
        urlpatterns = [path("<$username>/", profile, name="profile")]
        Client().login(username="a")
        """
    assert_renamed(marked(code))


LOADED = {
    "shop/models.py": MODELS,
    "shop/views.py": """
        import helpers
        from django import forms
        from django.views.generic import CreateView
        class Edit(forms.ModelForm):
            class Meta:
                model = LOADER
                exclude = []
        class New(CreateView):
            form_class = Edit
            template_name = "new.html"
        """,
    "shop/templates/new.html": "{{ form.$label }}",
}


def loaded_by(loader):
    return {path: text.replace("LOADER", loader) for path, text in LOADED.items()}


def test_a_model_is_followed_through_a_librarys_loader(marked, library):
    bases = "from django.db import models\nclass Shelf(models.Model):\n class Meta: abstract = True"
    files = loaded_by('helpers.get_model("shop", "Shelf")')
    assert_renamed(marked({**files, "shop/bases.py": bases}))


def test_a_keyword_of_the_packages_setup_is_no_field(marked):
    assert_renamed(marked(site("import setuptools\nsetuptools.setup(label='a')", "setup.py")))


def test_a_form_whose_model_is_unknown_is_a_doubt(marked, library):
    outcome = marked(loaded_by("helpers.get_model(input())")).rename()
    assert [each.source_line.split()[0] for each in outcome.findings] == ["model"]
