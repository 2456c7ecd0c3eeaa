"""Code that runs inside the box, beside a test runner, and writes down what happens to each test.

The folder is copied there under a random name. So imports are relative, and keep to Python 3.8's own library.
"""
