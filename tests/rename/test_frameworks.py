"""Renames that follow a name through a library. `$name` is renamed, and `?name` is in doubt."""

import pytest

MODELS = """
    from django.db import models
    class Shelf(models.Model):
        $label = models.CharField(max_length=9)
    class Book(models.Model):
        label = models.CharField(max_length=9)
        shelf = models.ForeignKey("shop.Shelf", models.CASCADE)
    """
VIEWS = """
    from django.views import View
    def detail(request, $number): return $number
    class Page(View):
        def get(self, request, **kwargs): return self.draw(**kwargs)
        def draw(self, **kwargs): return len(kwargs)
    """

TABLES = """
    from flask_sqlalchemy import SQLAlchemy
    db = SQLAlchemy()
    class Shelf(db.Model):
        id = db.Column(db.Integer, primary_key=True)
        $label = db.Column(db.String)
        books = db.relationship("Book", backref="shelf")
    class Book(db.Model):
        id = db.Column(db.Integer, primary_key=True)
        label = db.Column(db.String)
        shelf_id = db.Column(db.ForeignKey("shelf.id"))
    """

API = """
    from rest_framework import generics, serializers
    from shop.models import Book, Shelf
    class Shelves(serializers.ModelSerializer):
        class Meta:
            model = Shelf
            fields = ["id"]
    class Books(serializers.ModelSerializer):
        class Meta:
            model = Book
            fields = ["shelf"]
            OPTION
    class View(generics.ListAPIView):
        serializer_class = Books
    """

FOLLOWED = {
    "a field of a model that a site may swap": {
        "shop/base.py": """
            from django.db import models
            from swapper import load_model
            class Swappable(models.Model):
                class Meta: abstract = True
                @classmethod
                def concrete(cls): return load_model("shop", cls.__name__.replace("Abstract", ""))
            class AbstractShelf(Swappable):
                $number = models.IntegerField()
                class Meta: abstract = True
            class AbstractBook(Swappable):
                number = models.IntegerField()
                class Meta: abstract = True
            """,
        "shop/models.py": """
            from shop.base import AbstractBook, AbstractShelf
            class Shelf(AbstractShelf): pass
            class Book(AbstractBook): pass
            """,
        "shop/use.py": """
            from shop.base import AbstractBook, AbstractShelf
            Place, Work = AbstractShelf.concrete(), AbstractBook.concrete()
            print(Place.objects.get($number=1).$number, Work.objects.get(number=1).number)
            """,
    },
    "a name that a test sets back": {
        "jobs.py": "def $claim(): pass\n",
        "test_jobs.py": """
            import jobs
            def test_it(case): case.addCleanup(setattr, jobs, "$claim", jobs.$claim)
            """,
    },
    "the path of an error's view": {
        "shop/views.py": "def $lost(request, exception): pass\n",
        "shop/urls.py": 'from django.urls import path\nhandler404 = "shop.views.$lost"\n',
    },
    "a field that no code reads, beside a key that only fills a message": {
        "shop/models.py": """
            from django.db import models
            from django.utils.translation import gettext
            class Shelf(models.Model):
                $made = models.DateField()
                def __str__(self): return gettext("Since %(made)s") % {"made": 1}
            """
    },
    "a plain view's pk, beside a generic view's": """
        from django.urls import path
        from django.views.generic import DetailView, View
        class Ping(View):
            def get(self, request, $pk): return $pk
        class Shown(DetailView): pass
        urlpatterns = [path("a/<int:$pk>/", Ping.as_view()), path("b/<int:pk>/", Shown.as_view())]
        """,
    "a parameter of a method that a library cannot call": """
        from django.urls import path
        class Period:
            def span_of_year(self, $year): return $year
            def length(self): return self.span_of_year($year=1)
        def show(request, period): return {"year": period().length()}
        urlpatterns = [path("a/", show, kwargs={"period": Period})]
        """,
    "a loop over a relation of a variable that is named after its model": {
        "mail/models.py": """
            from django.db import models
            class Letter(models.Model): pass
            class Enclosure(models.Model):
                letter = models.ForeignKey(Letter, models.CASCADE, related_name="attachments")
                def $file_name(self): return ""
            """,
        "mail/templates/a.html": (
            "{% for it in letter.attachments.all %}{{ it.$file_name }}{% endfor %}\n"
        ),
    },
    "a router that another module hands over": {
        "routes.py": "from fastapi import APIRouter\n$router = APIRouter()\n",
        "site_app.py": """
            from fastapi import FastAPI
            from routes import $router
            FastAPI().include_router($router)
            """,
    },
    "a field whose only namesake is a form's": {
        "shop/models.py": """
            from django.db import models
            class Event(models.Model):
                $begins = models.DateField()
            """,
        "shop/forms.py": """
            from django import forms
            class Span(forms.Form):
                begins = forms.DateField()
            """,
        "shop/feeds.py": "import shop.forms, shop.models\ndef date_of(item): return item.$begins",
    },
    "a form's field, which no code reads as an attribute": {
        "shop/forms.py": """
            from django import forms
            class Span(forms.Form):
                $begins = forms.DateField()
            class Slot:
                begins = 1
            def date_of(item): return item.begins
            """,
    },
    "a field with the name of an attribute of the test client's response": {
        "shop/models.py": """
            from django.db import models
            class Link(models.Model):
                $url = models.URLField()
            """,
        "shop/tests.py": """
            from django.test import Client, TestCase
            from shop.models import Link
            class Links(TestCase):
                def test_it(self):
                    reply = self.client.get("/")
                    assert reply.url == Link.objects.get().$url == Client().post("/").url
            """,
    },
    "a model's constant, though another library gets the model": {
        "shop/models.py": """
            import click
            from django.db import models
            class Order(models.Model):
                $STATE_OPEN = 1
                state = models.IntegerField(default=$STATE_OPEN)
            click.make_pass_decorator(Order)
            """,
    },
    "a field with a namesake, where a view takes one other key from a form": {
        "shop/models.py": MODELS,
        "shop/views.py": """
            from shop.models import Book, Shelf
            def greet(form, text):
                return text.format(**{"a": form.cleaned_data["a"], "b": form.cleaned_data.get("b")})
            """,
    },
    "the keywords and results of model_bakery": {
        "shop/models.py": MODELS,
        "test_shop.py": """
            from model_bakery import baker
            from shop.models import Book
            baker.make(Book, label="a", shelf__$label="b").label
            baker.prepare("shop.Shelf", $label="a").$label
            baker.make("shop.Shelf", _quantity=2)[0].$label
            """,
    },
    "a form's field in a page whose view is not seen": {
        "shop/forms.py": """
            from django import forms
            class Order(forms.Form):
                $coupon = forms.CharField()
            class Cart:
                def coupon(self): pass
            """,
        "shop/templates/order.html": "{{ order_form.$coupon }}\n",
    },
    "a class that a click command annotates or keeps": """
        import click
        class $Shop: pass
        @click.command()
        @click.pass_context
        def run(context, shop: $Shop): pass
        pass_shop = click.make_pass_decorator($Shop)
        """,
    "a view class of Flask": """
        import flask.views
        class $Page(flask.views.MethodView): pass
        flask.Flask("a").add_url_rule("/", view_func=$Page.as_view("page"))
        """,
    "a row of a query set, whose manager has a name too": """
        from django.db import models
        class Shelf(models.Model):
            $name = models.CharField(max_length=9)
        Shelf.objects.all()[0].$name, [each.$name for each in Shelf.objects.all()[:2]]
        """,
    "a field beside a signal's keyword": {
        "shop/models.py": MODELS,
        "shop/tell.py": """
            from django.dispatch import Signal
            from shop.models import Shelf
            done = Signal()
            done.send(sender=Shelf, label=1)
            """,
    },
    "a form's field beside a makefile": {
        "shop/models.py": MODELS,
        "shop/forms.py": """
            from django import forms
            from shop.models import Shelf
            class Edit(forms.ModelForm):
                class Meta:
                    model = Shelf
                    fields = ["$label"]
            """,
        "docs/Makefile": "label:\n",
    },
    "an endpoint that a hook compares": """
        import flask
        shop = flask.Blueprint("shop", __name__)
        @shop.route("/")
        def $home(): pass
        def hook(endpoint): return endpoint == "shop.$home"
        """,
    "a placeholder that is also a part of the path": """
        import flask
        app = flask.Flask("a")
        @app.route("/lang/<$lang>")
        def pick($lang): pass
        """,
    "a tag in a string that goes to a method called render": {
        "shop/templatetags/money.py": """
            from django import template
            register = template.Library()
            @register.simple_tag
            def $price(): pass
            """,
        "test_tags.py": """
            def test_it(page):
                text = "{% load money %}"
                text += "{% $price %}"
                page.render(text)
            """,
        "docs/_build/html/index.html": "<p>shop.templatetags.money.price {% price %}</p>\n",
    },
    "a typed query set, and a manager that serves one model": {
        "shop/models.py": """
            from django.db import models
            from shop.managers import Tall
            class Shelf(models.Model):
                $label = models.CharField(max_length=9)
                objects = Tall()
            class Book(models.Model):
                label = models.CharField(max_length=9)
            def f(rows: models.QuerySet[Shelf]):
                return rows.values_list("$label").filter($label="a"), rows.first().$label
            """,
        "shop/managers.py": """
            from django.db import models
            class Tall(models.Manager):
                def named(self): return self.filter($label="a")
            """,
    },
    "the routes of a feed and of a class, beside a converter and another view's keyword": {
        "shop/views.py": """
            from django.contrib.syndication.views import Feed
            from django.views import View
            class News(Feed):
                def get_object(self, request, $town): return $town
            class Other(View):
                def get(self, request, town): pass
            def old(request): return Other.as_view()(request, town=1)
            """,
        "shop/urls.py": """
            from django.urls import path, re_path
            from shop.views import News, Other
            WORD = "[a-z]+"
            urlpatterns = [
                re_path(rf"(?P<$town>{WORD})/", News()),
                path("<town:town>/", Other.as_view()),
            ]
            """,
    },
    "a field that no serializer lists": {
        "shop/models.py": MODELS,
        "shop/api.py": API.replace("OPTION", ""),
    },
    "the fields that a generic key and a composite key name": {
        "shop/models.py": """
            from django.contrib.contenttypes.fields import GenericForeignKey
            from django.db import models
            class Tag(models.Model):
                pk = models.CompositePrimaryKey("$content_type", "object_id")
                $content_type = models.ForeignKey("contenttypes.ContentType", models.CASCADE)
                object_id = models.IntegerField()
                target = GenericForeignKey("$content_type", "object_id")
            """,
    },
    "fixtures, by the model of each record": {
        "shop/models.py": MODELS,
        "shop/fixtures/a.json": """
            [{"model": "shop.shelf", "fields": {"$label": "label"}},
            \t{"model": "shop.book", "fields": {"label": "é", "shelf": 1}}]
            """,
        "shop/fixtures/b.yaml": "- model: shop.Shelf\n  fields:\n    $label: a\n",
        "docs/models.dot": "digraph { Shelf -> label }\n",
    },
    "the key of an aggregate, beside a widget and a command's option": {
        "shop/models.py": MODELS,
        "shop/uses.py": """
            from django import forms
            from django.core.management import BaseCommand
            from django.db.models import Max
            from shop.models import Shelf
            Shelf.objects.aggregate(Max("$label"))["$label__max"]
            forms.TextInput(attrs={"class": "label"})
            class Command(BaseCommand):
                def handle(self, *args, **options: str) -> None:
                    Shelf.objects.create(**{}), options["label"]
            """,
    },
    "a field beside the user of a request": {
        "shop/models.py": """
            from django.db import models
            class Order(models.Model):
                $user = models.ForeignKey("auth.User", models.CASCADE)
            class Visit(models.Model):
                user = models.ForeignKey("auth.User", models.CASCADE)
            """,
        "shop/views.py": """
            from django.views import View
            from shop.models import Order
            class Orders(View):
                def get(self, request): return Order.objects.filter($user=request.user)
            """,
    },
    "relationships, backrefs and a query, beside a key that no row fills": {
        "tables.py": TABLES,
        "uses.py": """
            from tables import Book, Shelf
            shelf = Shelf.query.get_or_404(1)
            print(shelf.books[0].label, Book.query.first().shelf.$label, {"label": shelf.$label})
            """,
    },
    "lookups, through a relation and beside a namesake": {
        "shop/models.py": MODELS,
        "shop/queries.py": """
            from django.db.models import F, Q
            from shop.models import Book, Shelf
            Shelf.objects.filter(Q($label="a")).order_by("-$label").values_list("$label")
            Book.objects.filter(shelf__$label=F("label")).order_by("label")
            Book.objects.get(label="a").shelf.$label
            """,
    },
    "an admin's lists": {
        "shop/models.py": MODELS,
        "shop/admin.py": """
            from django.contrib import admin
            from shop.models import Book
            @admin.register(Book)
            class BookAdmin(admin.ModelAdmin):
                list_display = ["label"]
                search_fields = ["shelf__$label"]
            """,
    },
    "a template": {
        "shop/models.py": MODELS,
        "shop/templates/page.html": "{{ shelf.$label|upper }} {{ book.label }} label\n",
        "shop/templates/list.html": "{% regroup rows by $label as groups %}\n",
        "shop/views.py": """
            from django.shortcuts import render
            from shop.models import Shelf
            def page(request): return render(request, "list.html", {"rows": Shelf.objects.all()})
            """,
    },
    "the templates that generic views find by their model": {
        "shop/models.py": MODELS,
        "shop/views.py": """
            from django.views.generic import ArchiveIndexView, DetailView, ListView
            from shop.models import Book, Shelf
            class One(DetailView):
                model = Shelf
            class Other(DetailView):
                queryset = Book.objects.all()
            class Many(ListView):
                def get_queryset(self): return Shelf.objects.filter(pk=1)
            class Latest(ArchiveIndexView):
                model = Book
            """,
        "shop/templates/shop/shelf_detail.html": "{{ object.$label }}\n",
        "shop/templates/shop/book_detail.html": "{{ object.label }} {{ object.shelf.$label }}\n",
        "shop/templates/shop/shelf_list.html": "{% for x in object_list %}{{ x.$label }}\n",
        "shop/templates/shop/book_archive.html": "{% for x in latest %}{{ x.label }}\n",
    },
    "a template that a generic view names, or inherits": {
        "shop/models.py": MODELS,
        "shop/views.py": """
            from django.views import generic
            from shop.models import Book, Shelf
            class Base(generic.DetailView):
                template_name = "one.html"
                def get_context_data(self, **kwargs): return {"first": Book.objects.get()}
            class One(Base):
                model = Shelf
                context_object_name = "book"
            class Other(Base):
                model = Book
                template_name = "other.html"
                def get_object(self): return Book.objects.get().shelf
            """,
        "shop/templates/one.html": "{{ book.$label }} {{ object.$label }} {{ first.label }}\n",
        "shop/templates/other.html": "{{ object.$label }}\n",
    },
    "a query set's method in a generic view's template": {
        "shop/models.py": """
            from django.db import models
            class Shelves(models.QuerySet):
                def $weight(self): return 1
            class Shelf(models.Model):
                stock = Shelves.as_manager()
            """,
        "shop/views.py": """
            from django.views.generic import ListView
            from shop.models import Shelf
            class Many(ListView):
                model = Shelf
            class Some(Many):
                template_name = "some.html"
                def get_queryset(self): return super().get_queryset().filter(pk=1)
            """,
        "shop/templates/shop/shelf_list.html": "{{ object_list.$weight }}\n",
        "shop/templates/some.html": "{{ shelf_list.$weight }}\n",
    },
    "a method of the default manager that `Meta` names": {
        "shop/models.py": """
            from django.db import models
            class Shelves(models.QuerySet):
                def $weight(self): return 1
            class Shelf(models.Model):
                plain = models.Manager()
                objects = Shelves.as_manager()
                class Meta:
                    default_manager_name = "objects"
            """,
        "shop/views.py": """
            from django.views.generic import ListView
            from shop.models import Shelf
            class Many(ListView):
                model = Shelf
            """,
        "shop/templates/shop/shelf_list.html": "{{ object_list.$weight }}\n",
    },
    "the options of a view's mixin": {
        "shop/models.py": MODELS,
        "shop/views.py": """
            from django.views.generic import DetailView
            from shop.models import Book, Shelf
            class OfShelf:
                model, slug_url_kwarg = None, "slug"
                slug_field = "$label"
            class OfBook:
                queryset = Book.objects.all()
                slug_field = "label"
            class One(OfShelf, DetailView):
                model = Shelf
            class Other(OfBook, DetailView): pass
            """,
    },
    "the items of a sitemap and of a feed": {
        "shop/models.py": MODELS,
        "shop/feeds.py": """
            from django.contrib.sitemaps import Sitemap
            from django.contrib.syndication.views import Feed
            from shop.models import Book, Shelf
            class Shelves(Sitemap):
                def items(self): return Shelf.objects.all()
                def location(self, obj): return obj.$label
            class Books(Feed):
                def items(self): return Book.objects.all()[:5]
                def item_title(self, item): return item.label + item.shelf.$label
            """,
    },
    "a field beside the user's, whose model a module reads from the settings": {
        "shop/models.py": """
            from django.conf import settings
            from django.db import models
            AUTH_USER_MODEL = getattr(settings, "AUTH_USER_MODEL", "auth.User")
            class Shelf(models.Model):
                $last_login = models.DateField()
                owner = models.ForeignKey(AUTH_USER_MODEL, models.CASCADE)
                def seen(self): return self.$last_login or self.owner.last_login
            """,
    },
    "a factory's method that is a declaration": {
        "shop/models.py": MODELS,
        "factories.py": """
            import factory
            from shop.models import Shelf
            class Shelves(factory.django.DjangoModelFactory):
                class Meta:
                    model = Shelf
                @factory.sequence
                def $label(n): return str(n)
            """,
    },
    "a factory": {
        "shop/models.py": MODELS,
        "factories.py": """
            import factory
            from shop.models import Book, Shelf
            class Shelves(factory.django.DjangoModelFactory):
                class Meta:
                    model = Shelf
                $label = "top"
            class Books(factory.django.DjangoModelFactory):
                class Meta:
                    model = Book
                label = "new"
                shelf = factory.SubFactory(Shelves, $label="low")
            Books.create(label="a", shelf__$label="b").label
            Shelves($label="c").$label
            """,
    },
    "the instance that `upload_to` gets": {
        "shop/models.py": """
            from django.db import models
            class Photo(models.Model):
                $album = models.CharField(max_length=9)
                file = models.FileField(upload_to=folder)
            class Song(models.Model):
                album = models.CharField(max_length=9)
            def folder(instance, name): return instance.$album
            """
    },
    "a route's placeholder, and what reverses it": {
        "views.py": VIEWS,
        "urls.py": """
            from django.urls import path, reverse
            import views
            urlpatterns = [
                path(route="a/<int:$number>/", view=views.detail, name="detail"),
                path("b/<int:number>/", views.Page.as_view(), name="page"),
            ]
            def shop_reverse(name, **options): return reverse(name, **options)
            def link():
                arguments = {"$number": 1}
                return shop_reverse("detail", kwargs=arguments)
            reverse("page", kwargs={"number": 2})
            """,
        "templates/a.html": "{% url 'detail' $number=1 %} {% url 'page' number=1 %}\n",
    },
    "a placeholder that a handler passes on": {
        "views.py": """
            from django.urls import path
            from django.views import View
            class Page(View):
                def get(self, request, **kwargs): return self.draw(**kwargs)
                def draw(self, $number): return $number
            urlpatterns = [path("<int:$number>/", Page.as_view())]
            """
    },
    "a Flask placeholder": {
        "app.py": """
            from flask import Flask, url_for
            app = Flask(__name__)
            def show($code): return $code
            app.add_url_rule("/a/<$code>", view_func=show)
            @app.route("/b/<code>")
            def other(code): return url_for("show", $code=code)
            """
    },
    "a namesake in an unknown library's route": {
        "app.py": """
            from flask import Flask
            app = Flask(__name__)
            @app.route("/a/<$code>")
            def show($code): return $code
            """,
        "api.py": """
            from resources import register
            class Item:
                def get(self, code): return code
            register(Item, "/items/<code>")
            """,
    },
    "a resource's placeholder": {
        "api.py": """
            import flask
            class Item:
                def get(self, $code): return $code
                def delete(self, $code): pass
            def register(api): api.add_resource(Item, "/items/<$code>")
            """,
    },
    "a blueprint's view, and strings that are not its endpoint": {
        "app.py": """
            from flask import Blueprint, render_template, request
            shop = Blueprint("shop", __name__)
            @shop.route("/")
            def $home(): return render_template("a.html", tab="home")
            def is_first(): return request.endpoint in ("shop.$home", "shop.other")
            """,
        "templates/a.html": "{{ home or tab == 'home' or request.endpoint == 'shop.$home' }}\n",
    },
    "a FastAPI placeholder, and what reverses it": {
        "app.py": """
            from fastapi import FastAPI
            app = FastAPI()
            @app.get("/a/{$code}", name="first")
            def show($code: int): return $code
            @app.get("/b/{code}")
            def other(code: int): return app.url_path_for("first", $code=code)
            app.url_path_for("other", code=1), app.openapi()["paths"]["/a/{$code}"]
            """
    },
    "a route's fixed text, and a computed name with another ending": {
        "shop/models.py": """
            from django.db import models
            from django.urls import path
            class Shelf(models.Model):
                $get_top = models.IntegerField()
                def size(self, n): return getattr(self, "get_%s_size" % n), self.$get_top
            urlpatterns = [path("get_top/<int:n>/", print)]
            """
    },
    "a custom query set, and keys that are no field": {
        "shop/models.py": """
            from django.db import models
            class Rows(models.QuerySet):
                def shown(self): return self.exclude(pk=0).all()
            class Shelf(models.Model):
                $label = models.CharField(max_length=9)
                objects = Rows.as_manager()
            class Book(models.Model):
                label = models.CharField(max_length=9)
                shelves = models.ManyToManyField(Shelf)
            Book().shelves.shown().get().$label, Shelf.objects.shown().values()
            def check(response): return response.context["label"], response.text.format(label=1)
            """
    },
    "a query string's key, beside a route's parameter": {
        "main.py": """
            from flask import Flask, request
            app = Flask(__name__)
            @app.route("/join/<$token>")
            def join($token): return $token
            @app.route("/reset")
            def reset(): return request.args.get("token")
            """,
    },
    "a field's label": {
        "main.py": """
            from gettext import gettext as _
            class Effect:
                $contrast = (_("contrast"), 1)
                def read(self, name): return getattr(self, name), self.$contrast
            Effect().read("read")
            """
    },
    "an option that a route gives its view": {
        "urls.py": """
            from django.urls import path
            from django.views import View
            class Page(View):
                $section = "news"
                def get(self, request): return self.$section
            urlpatterns = [path("", Page.as_view($section="sport"))]
            """
    },
    "a task's keyword": {
        "tasks.py": """
            from celery import shared_task
            @shared_task
            def mail($to): return $to
            mail.delay($to="a")
            mail.apply_async(kwargs={"$to": "b"})
            """
    },
}

DOUBTED = {
    "another view's route, where that view calls ours": """
        from django.urls import path
        from django.views.generic import View
        class Ping(View):
            def get(self, request, $pk): return $pk
        class Old(View):
            def get(self, request, **given): return Ping.as_view()(request, **given)
        urlpatterns = [path("a/<int:$pk>/", Ping.as_view()), path("b/<int:?pk>/", Old.as_view())]
        """,
    "a field that a receiver looks for among those that were saved": {
        "shop/models.py": MODELS,
        "shop/signals.py": """
            def on_save(sender, update_fields=None, **kwargs):
                saved = update_fields or ()
                return "?label" in saved
            """,
    },
    "a route's argument that middleware reads under another name": {
        "shop/views.py": """
            from django.urls import path
            def page(request, $row_no): return row_no
            urlpatterns = [path("<int:row_no>/", page)]
            """,
        "shop/middleware.py": """
            class Guard:
                def process_view(self, request, view, args, given): return given.get("?row_no")
            def guard(request, totals):
                found = request.resolver_match.kwargs or {}
                return found["?row_no"], totals["row_no"]
            """,
    },
    "a route's argument that a permission gets among its keywords": {
        "shop/views.py": """
            from django.urls import path
            from django.views import View
            from shop import rules
            class Page(View):
                rule = "may_see"
                def dispatch(self, request, **kwargs):
                    assert getattr(rules, self.rule)(request, **kwargs)
                    return super().dispatch(request, **kwargs)
                def get(self, request, $row_no): return row_no
            urlpatterns = [path("<int:row_no>/", Page.as_view())]
            """,
        "shop/rules.py": """
            def may_see(request, **kwargs): return is_allowed(**kwargs)
            def is_allowed(**kwargs):
                if "?row_no" in kwargs:
                    return kwargs["?row_no"] != 13
            """,
    },
    **{
        f"a hint for what Django makes: {name}": {
            "shop/models.py": f"""
                from django.db import models
                class Shelf(models.Model):
                    ${name}: object  # ?here
                    room = models.ForeignKey("self", models.CASCADE, related_name="parts")
                Shelf.objects.annotate(total=models.Count("id"))
                """,
        }
        for name in ("parts", "room_id", "total")
    },
    "the names that come with a many-to-many field": {
        "shop/models.py": """
            from django.db import models
            class Shelf(models.Model):
                $tags = models.ManyToManyField("self")
                def f(self): return "?tags" in self._prefetched_objects_cache, self.$tags
            LINKS = "shop.?Shelf_tags"
            """,
    },
    "a field's name that another field stores": {
        "shop/models.py": MODELS + '    order = models.CharField(default="?label")\n',
    },
    "a manager that a migration records": {
        "shop/models.py": """
            from django.db import models
            class Shelf(models.Model):
                $live = models.Manager()  # ?here
            """,
        "shop/migrations/0001_initial.py": """
            from django.db import migrations
            class Migration(migrations.Migration):
                operations = [migrations.CreateModel("Shelf", [], managers=[("live", None)])]
            """,
    },
    "the accessors of a child model": {
        "shop/models.py": """
            from django.db import models
            class Place(models.Model): pass
            class $Cafe(Place): pass
            class Bar($Cafe): pass
            def f(place): return place.?cafe
            def g(bar): return bar.?cafe_ptr_id
            """,
    },
    "a route's argument that a template reads": {
        "shop/urls.py": """
            from django.urls import path
            def page(request, $town): return $town
            urlpatterns = [path("<$town>/", page)]
            """,
        "shop/templates/a.html": "{{ request.resolver_match.kwargs.?town }}\n",
    },
    "an option that names a route's argument": """
        from django.views.generic import DetailView
        class Page(DetailView):
            def get(self, request, $shelf_code): return super().get(request)
            pk_url_kwarg = "?shelf_code"
        """,
    "a keyword that a view gives to its form": {
        "shop/views.py": """
            from django import forms
            from django.views.generic import FormView
            class Form(forms.Form):
                def __init__(self, *rest, $boss=None, **more): super().__init__(*rest, **more)
            class Page(FormView):
                form_class = Form
                def get_form_kwargs(self): return {**super().get_form_kwargs(), "?boss": 1}
            """,
    },
    "a setting in a class": {
        "config.py": "class Live:\n    $SECRET_KEY = 'a'  # ?here\n    SALT = $SECRET_KEY\n",
        "web.py": "import flask\nflask.Flask('a').config.from_object('config.Live')\n",
    },
    "a query parameter of an object that is a dependency": """
        from fastapi import Depends
        class Check:
            def __call__(self, $term: str): return $term
        CHECKED = Depends(?Check())
        """,
    "a filter that a loop registers": {
        "web.py": """
            import flask
            app = flask.Flask("a")
            def $money(x): return x
            for each in ($money,): app.add_template_filter(?each)
            """,
        "templates/a.html": "{{ 1|?money }}\n",
    },
    "a plain object that a route returns": """
        from fastapi import FastAPI
        app = FastAPI()
        class Visitor:
            def __init__(self): self.$age = 1
        @app.get("/")
        def me(): return ?Visitor()
        """,
    "a field that a serializer nests by its depth": {
        "shop/models.py": MODELS,
        "shop/api.py": API.replace("OPTION", "?depth = 1"),
    },
    "a fixture of an app with another label": {
        "shop/models.py": MODELS,
        "a.json": '[{"model": "store.shelf", "fields": {"?label": "a"}}]\n',
    },
    **{
        f"a key that may fill a column: {use}": {
            "tables.py": TABLES,
            "uses.py": f"""
                from tables import Shelf
                def change(values, make): {use}
                DEFAULTS = {{"?label": "a"}}
                """,
        }
        for use in ("Shelf.query.update(?values)", "make(**values)")
    },
    "a string that the project's own tag looks up": {
        "shop/rules.py": "class Guard:\n    def $allows(self): return False\n",
        "shop/templatetags/rules.py": """
            from django import template
            register = template.Library()
            @register.simple_tag
            def ask(guard, method): return getattr(guard, method)()
            """,
        "shop/templates/a.html": "{% ask guard '?allows' %}\n{% trans 'allows' %}\n",
    },
    "a mixin's option, for views of two models": {
        "shop/models.py": MODELS,
        "shop/views.py": """
            from django.views.generic import DetailView
            from shop.models import Book, Shelf
            class ByLabel:
                slug_field = "?label"
            class One(ByLabel, DetailView):
                model = Shelf
            class Other(ByLabel, DetailView):
                model = Book
            """,
    },
    "a template that a generic view shares with a function": {
        "shop/models.py": MODELS,
        "shop/views.py": """
            from django.shortcuts import render
            from django.views.generic import DetailView
            from shop.models import Book
            class One(DetailView):
                model = Book
            def page(request, find):
                return render(request, "shop/book_detail.html", {"object": find()})
            """,
        "shop/templates/shop/book_detail.html": "{{ object.?label }}\n",
    },
    "a lookup's name in a page, but not a class of its style": {
        "shop/models.py": MODELS,
        "shop/templates/page.html": """
            {{ totals.?label__max }}
            {{ ?label__min }}
            <a href="&?label__exact=a">
            <a href="&sort=-?label">
            <p class="card__label label__text">
            """,
    },
    "a foreign key's column in SQL": {
        "shop/models.py": """
            from django.db import models
            class Book(models.Model):
                $sequel = models.ForeignKey("self", models.CASCADE)
            Book.objects.raw("select * from shop_book where ?sequel_id = 1")
            """,
    },
    "a relation's table in SQL": {
        "shop/models.py": """
            from django.db import models
            class Book(models.Model):
                $sequels = models.ManyToManyField("self")
            """,
        "report.sql": "SELECT count(*) FROM ?shop_book_sequels;\n",
    },
    "a model's table in SQL": {
        "shop/models.py": "from django.db import models\nclass $Book(models.Model): pass\n",
        "report.sql": "SELECT count(*) FROM ?shop_book;\n",
    },
    "a model's name in a generic view's page and in a router's URL": {
        "shop/models.py": "from django.db import models\nclass $Book(models.Model): pass\n",
        "shop/views.py": """
            from django.views import generic
            from shop.models import $Book
            class Page(generic.DetailView):
                model = $Book
            """,
        "shop/templates/page.html": """
            {% if ?book %}<p class="book-list">{% endif %}
            {% url "?book-list" %}
            """,
    },
    "an admin's action that a test posts": """
        from django.contrib import admin
        def $publish(modeladmin, request, rows): pass
        class BookAdmin(admin.ModelAdmin):
            actions = [$publish]
        POSTED = {"action": "?publish"}
        """,
    "a function that is made a command by a call": """
        import click
        def $sync_all(): pass
        click.Group().command()(?sync_all)
        """,
    "a factory that the flask command finds": {
        "site.py": "import flask\ndef $create_app(): return flask.Flask('a')\n$create_app()\n",
        "Makefile": "serve:\n\t?flask --app site run\n",
    },
    "SQL in a query, and names made from a field": {
        "shop/models.py": MODELS,
        "main.py": """
            from django.db.models.expressions import RawSQL
            from shop.models import Shelf
            Shelf.objects.extra(where=["?label > 1"])
            Shelf.objects.annotate(size=RawSQL("length(?label)", []))
            def find(how): return Shelf.objects.filter(**{f"?label__{how}": 1})
            def most(row): return row.?shelves__label__max
            def complain(error): return error.message_dict["?label"]
            print("The label is missing")
            """,
    },
    "an endpoint that is put together": {
        "app.py": """
            from flask import Blueprint, url_for
            shop = Blueprint("shop", __name__)
            @shop.route("/")
            def $home(): return [url_for("shop." + each) for each in ["?home"]]
            """
    },
    "a helper that also reads the environment": {
        "settings.py": "INSTALLED_APPS = []\n$SHOP_SIZE = 1\n",
        "main.py": """
            import os
            from django.conf import settings
            def option(name): return os.getenv(name) or getattr(settings, name)
            print(option("?SHOP_SIZE"), settings.$SHOP_SIZE)
            """,
    },
    "a context that is made from a row": {
        "shop/models.py": MODELS,
        "main.py": """
            from shop.models import Shelf
            def first():
                context = Shelf.objects.values().get()
                return context["?label"], Shelf().$label
            """,
    },
    "a name in another case": {
        "main.py": """
            class Effect:
                $contrast = 1
                def read(self): return [getattr(self, n.lower()) for n in ["?Contrast"]]
            Effect().$contrast
            """
    },
    "an option of a command": {
        "main.py": """
            from django.core.management import BaseCommand
            class Command(BaseCommand):
                def add_arguments(self, parser): parser.add_argument("--?loud")
                def handle(self, $loud=False, **options): pass
            """
    },
    "what Django passes to an error handler": {
        "urls.py": """
            from django.http import HttpResponse
            def missing(request, $exception): return HttpResponse()
            ?handler404 = missing
            """
    },
    "a model that a handler returns, and that can have no alias": {
        "main.py": """
            from fastapi import FastAPI
            from pydantic import BaseModel
            class Item(BaseModel):
                $price: int
                class Config:
                    frozen = True
            app = FastAPI()
            @app.get("/")
            def one(): return ?Item($price=3)
            """
    },
    "a template's variable of unknown type": {
        "shop/models.py": MODELS,
        "shop/templates/page.html": "{{ thing.?label }}\n",
    },
    "a form's input in a page": {
        "shop/models.py": """
            from django import forms
            from django.db import models
            class Shelf(models.Model):
                $motto = models.CharField(max_length=9)
            class ShelfForm(forms.ModelForm):
                class Meta:
                    model = Shelf
                    fields = ["$motto"]
            """,
        "shop/templates/page.html": '<input type="text" name="?motto">\n',
    },
    "a keyword of a function that a template knows by another name": {
        "main.py": """
            from jinja2 import Environment
            def price(amount, $currency="EUR"): return amount
            Environment().globals["money"] = price
            """,
        "pages/bill.j2": '{{ money(4, ?currency="NOK") }} {{ other(currency=1) }}\n',
    },
}


@pytest.mark.parametrize("files", FOLLOWED.values(), ids=FOLLOWED)
def test_follows_the_name(marked, files):
    source = marked(files)
    assert source.project.apply(source.rename()).contents() == source.expected()


@pytest.mark.parametrize("files", DOUBTED.values(), ids=DOUBTED)
def test_stops_at_each_doubt(marked, files):
    source = marked(files)
    outcome = source.rename("FRESH" if "settings.py" in files else "fresh")
    assert outcome.status == "refused"
    doubted = {(path, line) for path, line, _ in source.places("?")}
    assert sorted((each.path, each.line) for each in outcome.findings) == sorted(doubted)


def test_a_hook_stays_though_only_the_settings_of_other_projects_name_its_class(marked):
    source = marked("""
        from django.http import HttpResponse
        class Apology:
            def $process_exception(self, request, error): return HttpResponse("Sorry")
        """)
    (finding,) = source.rename().findings
    assert "`django` calls a method" in finding.message


@pytest.mark.parametrize(("word", "status"), [("ssl_context", "refused"), ("spare_x", "proposed")])
def test_an_attribute_that_is_only_set_may_be_for_a_library_to_read(marked, word, status):
    source = marked(f"""
        from http.server import HTTPServer
        from werkzeug.serving import WSGIRequestHandler
        class Server(HTTPServer):
            def __init__(self, address):
                super().__init__(address, WSGIRequestHandler)
                self.${word} = None
            def reset(self):
                self.{word} = None
        """)
    assert source.rename().status == status


INHERITING = """
    from django.db import models
    class Labelled(models.Model):
        $label = models.CharField(max_length=9)
        class Meta:
            abstract = True
    class Shelf(Labelled):
        class Meta(Labelled.Meta):
            db_table = "shelves"
    """


CONFIGURED = """
    from django.db import models
    from django.utils.module_loading import import_string
    kind = import_string(input())
    class Shelf(models.Model):
        $label = kind(blank=True)
    """


@pytest.mark.parametrize(
    "models",
    [MODELS, INHERITING, CONFIGURED],
    ids=["its own", "of an abstract base", "of a class that is chosen at run time"],
)
def test_a_field_gets_a_new_migration_and_the_old_one_stays(marked, models):
    first = """
        from django.db import migrations, models
        class Migration(migrations.Migration):
            operations = [migrations.CreateModel("Shelf", [("label", models.CharField())])]
        """
    source = marked({"shop/models.py": models, "shop/migrations/0001_initial.py": first})

    after = source.project.apply(source.rename()).contents()

    (new,) = after.keys() - source.files.keys()
    assert new.startswith("shop/migrations/0002_")
    assert b'old_name="label"' in after.pop(new)
    assert after == source.expected()


@pytest.mark.parametrize(
    ("field", "base", "more"),
    [
        ("object_id", "models.Model", "target = GenericForeignKey()"),
        ("object_id", "models.Model", "tags = GenericRelation('self')"),
        ("site", "models.Model", "here = CurrentSiteManager()"),
        ("email", "AbstractBaseUser", ""),
        ("is_staff", "AbstractBaseUser", ""),
    ],
)
def test_a_field_that_django_expects_by_default_is_a_doubt(marked, field, base, more):
    source = marked({"shop/models.py": f"""
        from django.contrib.auth.models import AbstractBaseUser
        from django.contrib.contenttypes.fields import GenericForeignKey, GenericRelation
        from django.contrib.sites.managers import CurrentSiteManager
        from django.db import models
        class Thing({base}):
            ${field} = models.IntegerField()
            {more}
        """})  # fmt: skip

    assert [each.line for each in source.rename().findings] == [7 if more else 6]


def test_a_wrapped_field_keeps_its_options_though_a_migration_has_it(marked):
    source = marked({
        "shop/models.py": """
            from django.db import models
            def encrypt(field): return field
            class Shelf(models.Model):
                $label = encrypt(models.CharField(choices=[("a", "A")]))
                def shown(self): return self.get_label_display()
            """,
        "shop/migrations/0001_initial.py": """
            from django.db import migrations, models
            class Migration(migrations.Migration):
                operations = [migrations.CreateModel("Shelf", [("label", models.CharField())])]
            """,
    })  # fmt: skip

    assert "get_fresh_display" in source.project.apply(source.rename()).read("shop/models.py")


def test_a_generic_key_gets_no_migration(marked):
    source = marked({
        "shop/models.py": """
            from django.contrib.contenttypes.fields import GenericForeignKey
            from django.db import models
            class Tag(models.Model):
                $target = GenericForeignKey()
            """,
        "shop/migrations/0001_initial.py": """
            from django.db import migrations, models
            class Migration(migrations.Migration):
                operations = [migrations.CreateModel("Link", [("target", models.CharField())])]
            """,
    })  # fmt: skip

    assert source.project.apply(source.rename()).contents() == source.expected()


HOOKED = "from django.db import models\nclass A(models.Model):\n    def ${0}(self): pass\n"


@pytest.mark.parametrize("hook", ["get_absolute_url", "natural_key"])
def test_a_method_that_django_looks_for_keeps_its_name_as_an_alias(marked, hook):
    source = marked(f"{HOOKED}A().${{0}}()\n".format(hook))

    after = source.project.apply(source.rename()).read("main.py")

    assert after.endswith(f"\n    {hook} = fresh  # Django calls this name.\nA().fresh()\n")


@pytest.mark.parametrize(
    "more",
    [
        "class B(A):\n    def {0}(self): pass\n",
        "from unittest import mock\nmock.patch.object(A, '{0}')\n",
        "A.{0} = print\n",
        "ABSOLUTE_URL_OVERRIDES = dict()\n",
    ],
)
def test_it_asks_where_djangos_call_would_pass_by_a_replacement(marked, more):
    assert marked((HOOKED + more).format("get_absolute_url")).rename().status == "refused"


def test_a_task_that_is_sent_by_name_keeps_that_name(marked):
    source = marked({
        "tasks.py": "from celery import shared_task\n@shared_task\ndef $mail(): pass\n",
        "schedule.py": 'BEAT = {"daily": {"task": "tasks.mail", "schedule": 60}}\n',
    })  # fmt: skip

    source.project.apply(source.rename())

    assert '@shared_task(name="tasks.mail")\ndef fresh()' in source.project.read("tasks.py")
    assert "tasks.mail" in source.project.read("schedule.py")


def test_a_moved_task_keeps_its_name(project):
    project.write({"tasks.py": "from celery import shared_task\n@shared_task\ndef mail(): pass\n"})

    project.apply(project.run("move", targets=["tasks.py::mail"], to="post.py"))

    assert '@shared_task(name="tasks.mail")\ndef mail()' in project.read("post.py")


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        (
            "import flask\napp = flask.Flask('a')\n@app.cli.command()\ndef $init_db(): pass\n",
            '@app.cli.command(name="init-db")\ndef fresh()',
        ),
        (
            "from django.db import models\nclass Size(models.TextChoices):\n    $VERY_BIG = 'b'\n",
            "fresh = 'b', \"Very Big\"",
        ),
    ],
)
def test_what_users_see_keeps_its_name(marked, text, kept):
    source = marked(text)
    assert kept in source.project.apply(source.rename()).read("main.py")


@pytest.mark.parametrize(
    ("own", "status"), [("pass", "refused"), ("__tablename__ = 'a'", "proposed")]
)
def test_a_base_may_name_each_table_after_its_class(marked, own, status):
    source = marked(f"""
        from sqlalchemy.orm import DeclarativeBase, declared_attr
        class Base(DeclarativeBase):
            @declared_attr.directive
            def __tablename__(cls): return cls.__name__
        class $Account(Base): {own}
        """)

    assert source.rename().status == status


def test_a_column_that_sql_names_keeps_its_name(marked):
    source = marked("""
        from sqlalchemy import select, text
        from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column
        class Base(DeclarativeBase): pass
        class User(Base):
            $age: Mapped[int] = mapped_column()
        select(User).where(text("age > 0"))
        """)

    source.project.apply(source.rename())

    assert 'fresh: Mapped[int] = mapped_column("age")' in source.project.read("main.py")


def test_a_setting_is_followed_into_flasks_configuration(marked):
    source = marked({
        "settings.py": "$ROWS_SHOWN = 3\n",
        "app.py": """
            from flask import Flask, current_app
            app = Flask(__name__)
            app.config.from_object("settings")
            print(app.config["$ROWS_SHOWN"], current_app.config.get("$ROWS_SHOWN"))
            """,
        "templates/a.html": "{{ config.$ROWS_SHOWN }} {{ config['$ROWS_SHOWN'] }}\n",
    })  # fmt: skip
    wanted = {path: text.replace(b"fresh", b"ROWS") for path, text in source.expected().items()}

    assert source.rename("rows").status == "refused"  # Flask reads only capitals
    assert source.project.apply(source.rename("ROWS")).contents() == wanted


def test_a_setting_is_followed_into_a_helper_that_reads_it_by_name(marked):
    source = marked({
        "settings.py": "INSTALLED_APPS = []\n$ROWS_SHOWN = 1\n",
        "main.py": """
            from django.conf import settings
            DEFAULTS = {"$ROWS_SHOWN": 2}
            def option(name): return getattr(settings, name, DEFAULTS.get(name))
            print(option("$ROWS_SHOWN"), settings.$ROWS_SHOWN)
            """,
    })  # fmt: skip
    wanted = {path: text.replace(b"fresh", b"ROWS") for path, text in source.expected().items()}

    assert source.project.apply(source.rename("ROWS")).contents() == wanted


def test_a_setting_that_a_deployment_may_give_is_a_doubt(marked):
    source = marked({
        "settings.py": "$ROWS_SHOWN = 3\n",
        "app.py": """
            from flask import Flask
            app = Flask(__name__)
            app.config.from_object("settings")
            app.config.from_envvar("SHOP_SETTINGS")
            print(app.config["$ROWS_SHOWN"])
            """,
        "deploy/shop.cfg.j2": "ROWS_SHOWN = {{ rows }}\n",
    })  # fmt: skip

    doubts = [(each.path, each.line) for each in source.rename("ROWS").findings]

    assert doubts == [("app.py", 4), ("deploy/shop.cfg.j2", 1)]


def test_the_summary_points_out_a_printed_label(marked):
    assert "main.py:2" in marked('$total = 1\nprint(f"{$total=}")\n').rename().summary


def test_references_say_how_certain_each_use_is(marked):
    project = marked({"shop/models.py": MODELS, "shop/templates/a.html": "{{ x.label }}\n"}).project
    rows = project.run("references", target="Shelf.label").data["references"]
    assert [(row["path"], row["line"], row["certainty"]) for row in rows] == [
        ("shop/models.py", 3, "proved"),
        ("shop/templates/a.html", 1, "possible"),
    ]


def test_a_task_keeps_a_name_that_a_route_matches(marked):
    source = marked("""
        from celery import Celery
        app = Celery(task_routes={"main.mail_*": {"queue": "mail"}})
        @app.task
        def $mail_news(): pass
        """)

    source.project.apply(source.rename())

    assert '@app.task(name="main.mail_news")' in source.project.read("main.py")


@pytest.mark.parametrize(
    "code",
    [
        "def need():\n    def check($term: str): pass\n    return check\nDepends(need())",
        "def route(view): return app.get('/')(view)\n@route\ndef find($term: str): pass",
    ],
    ids=["a factory's result", "the project's own decorator"],
)
def test_a_query_parameter_keeps_its_name_however_its_function_is_handed_over(marked, code):
    source = marked(f"from fastapi import Depends, FastAPI\napp = FastAPI()\n{code}\n")

    source.project.apply(source.rename())

    assert 'alias="term"' in source.project.read("main.py")
