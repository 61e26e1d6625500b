"""The editor's own client library against the server: web/tests/client.ts."""
import support
import viewer


class Client(viewer.Case):
    def test_calls_of_the_extension(self):
        self.node("client")


if __name__ == "__main__":
    support.main()
