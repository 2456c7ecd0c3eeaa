"""A project with one configuration, whose model fails whichever tasks a test says."""

from tests.support.project import add_up, sums
from tests.support.server import Answer, failure


class App:
    def __init__(self, project, server):
        self.project, self.server = project, server
        self.releases = 0
        self.tasks(20)

    def tasks(self, count, **changes):
        """`changes` are fields to set, by a task's id."""
        self.project.write("evals/tasks/sums.yaml", [t | changes.get(t["id"], {}) for t in sums(count)])

    def configure(self, judge=None, **keys):
        usual = {"version": str(self.releases), "price": {"input": 0, "output": 1000}, "retries": 0}
        self.project.configure(judge, app=self.server.config(**usual | keys))

    def behave(self, fails=(), errors=()):
        def script(request):
            number = int(add_up(request)) - 1
            if number in errors:
                return failure(500)
            return Answer("no" if number in fails else add_up(request), output=10)

        self.server.script = script

    def release(self, *arguments, fails=(), errors=(), **keys):
        """Run a new version. Returns the run's id."""
        self.releases += 1
        self.configure(**keys)
        self.behave(fails, errors)
        return self.project.json("run", *arguments, status=3 if errors else 0)["run"]

    def gate(self, *arguments, status=0):
        """Its checks, by name."""
        return {each["name"]: each for each in self.project.json("gate", *arguments, status=status)["checks"]}

    def doubt(self, *arguments):
        """Why the stored trials will not do."""
        return self.gate(*arguments or ("--min-score", "0"), status=3)["trials"]["reason"]
