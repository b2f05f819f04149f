"""GitHub and GitLab on loopback, as far as a gate uses them, written from their REST documentation.

One server is both services. It also serves Assay's archive, and private git repositories over HTTP.
"""
import base64
import json
import os
import re
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

REPOSITORY = "team/codec"
PROJECT_ID = 7
# GitHub's two belong to a workflow, which is no user.
WRITE_TOKEN, READ_TOKEN, USER_TOKEN, JOB_TOKEN = "ghs_may0write", "ghs_may0only0read", "pat-of0a0user", "glcbt-of0a0job"
TOKENS = [WRITE_TOKEN, READ_TOKEN, USER_TOKEN, JOB_TOKEN]
BOT, USER, STRANGER = {"id": 1, "type": "Bot"}, {"id": 2, "type": "User"}, {"id": 3, "type": "User"}


class Refusal(Exception):
    def __init__(self, status, message, headers=None):
        self.answer = status, {"message": message}, headers or {}


class Handler(BaseHTTPRequestHandler):
    def handle_any(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, content, headers = self.server.service.answer(self.command, self.path, self.headers, body)
        content = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(content)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PATCH = do_PUT = handle_any

    def log_message(self, *arguments):
        pass


class Service:
    def __init__(self, git_root=None, archive=b""):
        self.git_root = git_root
        self.archive = archive
        self.proposals = {}  # pull and merge requests, by number
        self.comments = []
        self.requests = []  # to the APIs: method and path
        self.mishaps = []  # each takes a request's method, and answers in the API's place or gives None
        self.loses_answers_to = None  # a method whose next request has its effect, and is answered with 502
        self.answers_job_tokens = True
        self.server = HTTPServer(("127.0.0.1", 0), Handler)
        self.server.service = self
        self.url = f"http://127.0.0.1:{self.server.server_port}"

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.server.shutdown()
        self.server.server_close()

    def propose(self, number, commit, branch="topic", owner="team", target="main"):
        repository = {"id": PROJECT_ID if owner == "team" else 99, "full_name": f"{owner}/codec",
                      "owner": {"login": owner}}
        self.proposals[number] = {
            "number": number, "head": {"sha": commit, "ref": branch, "repo": repository},
            "base": {"ref": target, "repo": {"id": PROJECT_ID}},
            "iid": number, "sha": commit, "source_branch": branch, "target_branch": target,
            "source_project_id": repository["id"]}
        return self.proposals[number]

    def add_comment(self, number, body, author=STRANGER):
        self.comments.append({"id": 5_000_000_000 + len(self.comments), "on": number, "body": body, "user": author,
                              "author": author})
        return self.comments[-1]

    def answer(self, method, target, headers, body):
        url = urlsplit(target)
        if url.path == "/assay.tar.gz":
            return 200, self.archive, {}
        if ".git/" in url.path:
            return self.git(method, url, headers, body)
        self.requests.append((method, url.path))
        for mishap in self.mishaps:
            if answer := mishap(method):
                self.mishaps.remove(mishap)
                return answer
        query = {name: values[0] for name, values in parse_qs(url.query).items()}
        api = self.gitlab if url.path.startswith("/api/v4/") else self.github
        try:
            answer = api(f"{method} {url.path}", query, headers, json.loads(body or "{}"))
        except Refusal as refusal:
            return refusal.answer
        if method == self.loses_answers_to:
            self.loses_answers_to = None
            return 502, b"<html>Bad Gateway</html>", {}
        return answer

    def page(self, items, query, default_size):
        size, number = min(int(query.get("per_page", default_size)), 100), int(query.get("page", 1))
        link = {"Link": f'<{self.url}/by-id?page={number + 1}>; rel="next"'} if number * size < len(items) else {}
        return 200, items[(number - 1) * size:number * size], link

    def proposal(self, number):
        if int(number) not in self.proposals:
            raise Refusal(404, "Not Found")
        return self.proposals[int(number)]

    def comments_on(self, number):
        return [comment for comment in self.comments if comment["on"] == self.proposal(number)["number"]]

    def write(self, body, limit, author, number=None, comment_id=None):
        if len(body["body"]) > limit:
            raise Refusal(422, f"Body is too long (maximum is {limit} characters)")
        if comment_id is None:
            return 201, self.add_comment(self.proposal(number)["number"], body["body"], author), {}
        (comment,) = [each for each in self.comments if each["id"] == int(comment_id)]
        comment["body"] = body["body"]  # who may write may also edit the comments of others
        return 200, comment, {}

    def github(self, request, query, headers, body):
        token = headers.get("Authorization", "").removeprefix("Bearer ")
        if not headers.get("User-Agent"):
            raise Refusal(403, "Please make sure your request has a User-Agent header")
        if token not in (WRITE_TOKEN, READ_TOKEN, USER_TOKEN):
            raise Refusal(401, "Bad credentials")
        if (request == "GET /user" and token != USER_TOKEN) or (token == READ_TOKEN and not request.startswith("GET")):
            raise Refusal(403, "Resource not accessible by integration", {"x-ratelimit-remaining": 999})
        author = USER if token == USER_TOKEN else BOT
        request = request.replace(f"/repos/{REPOSITORY}/", "")
        if request == "GET /user":
            return 200, author, {}
        if request == "GET pulls":
            heads = [(f"{each['head']['repo']['owner']['login']}:{each['head']['ref']}", each)
                     for each in self.proposals.values()]
            return self.page([each for head, each in heads if head == query.get("head", head)], query, 30)
        if match := re.fullmatch(r"GET pulls/(\d+)", request):
            return 200, self.proposal(match[1]), {}
        if match := re.fullmatch(r"GET issues/(\d+)/comments", request):
            return self.page(self.comments_on(match[1]), query, 30)
        if match := re.fullmatch(r"POST issues/(\d+)/comments", request):
            return self.write(body, 65536, author, number=match[1])
        if match := re.fullmatch(r"PATCH issues/comments/(\d+)", request):
            return self.write(body, 65536, author, comment_id=match[1])
        raise Refusal(404, "Not Found")

    def gitlab(self, request, query, headers, body):
        request = re.sub(f"/api/v4/(projects/({PROJECT_ID}|{REPOSITORY.replace('/', '%2F')})/)?", "", request)
        one = re.fullmatch(r"GET merge_requests/(\d+)", request)
        is_job = one and self.answers_job_tokens and headers.get("JOB-TOKEN") == JOB_TOKEN
        if headers.get("PRIVATE-TOKEN") not in (USER_TOKEN, READ_TOKEN) and not is_job:
            raise Refusal(401, "401 Unauthorized")
        if headers.get("PRIVATE-TOKEN") == READ_TOKEN and not request.startswith("GET"):
            raise Refusal(403, "insufficient_scope")
        if request == "GET user":
            return 200, USER, {}
        if request == "GET merge_requests":
            return self.page([each for each in self.proposals.values()
                              if each["source_branch"] == query["source_branch"]], query, 20)
        if one:
            return 200, self.proposal(one[1]), {}
        if match := re.fullmatch(r"GET merge_requests/(\d+)/notes", request):
            return self.page(self.comments_on(match[1])[::-1], query, 20)
        if match := re.fullmatch(r"POST merge_requests/(\d+)/notes", request):
            return self.write(body, 1_000_000, USER, number=match[1])
        if match := re.fullmatch(r"PUT merge_requests/\d+/notes/(\d+)", request):
            return self.write(body, 1_000_000, USER, comment_id=match[1])
        raise Refusal(404, "404 Not Found")

    def git(self, method, url, headers, body):
        logins = headers.get_all("Authorization", [])
        if len(logins) > 1:
            return 400, b"Duplicate header: Authorization", {}
        if not logins or base64.b64decode(logins[0].split()[1]).decode().split(":")[1] not in TOKENS:
            return 401, b"", {"WWW-Authenticate": 'Basic realm="git"'}
        variables = {"PATH": os.environ["PATH"], "GIT_PROJECT_ROOT": str(self.git_root), "GIT_HTTP_EXPORT_ALL": "1",
                     "PATH_INFO": unquote(url.path).replace(".git/", "/.git/"), "QUERY_STRING": url.query,
                     "REQUEST_METHOD": method, "CONTENT_TYPE": headers.get("Content-Type", ""),
                     "GIT_PROTOCOL": headers.get("Git-Protocol", ""),
                     "HTTP_CONTENT_ENCODING": headers.get("Content-Encoding", "")}
        output = subprocess.run(["git", "http-backend"], input=body, env=variables, capture_output=True).stdout
        head, content = output.split(b"\r\n\r\n", 1)
        fields = dict(line.split(": ", 1) for line in head.decode().splitlines())
        return int(fields.pop("Status", "200").split()[0]), content, fields


def leave_the_real_service(monkeypatch):
    """These tests may themselves run in a job of GitHub or GitLab, or behind a proxy."""
    for name in list(os.environ):
        if re.match(r"(ACTIONS|CI|GH|GITHUB|GITLAB|RUNNER|CCACHE)_|.*_PROXY$", name.upper()):
            monkeypatch.delenv(name)
