import pytest
from lending import Book, Catalog, Member


@pytest.fixture
def catalog():
    catalog = Catalog()
    catalog.add(Book("9780140449136", "Crime and Punishment", "Dostoevsky"))
    return catalog


@pytest.fixture
def member():
    return Member(1, "A. Reader", "reader@example.org", age=40)
