import os
import subprocess

import pytest


@pytest.mark.skipif(os.name == "nt", reason="Windows reports a closed pipe as another error")
def test_a_reader_that_stops_early_gets_no_error_message(tmp_path):
    reading, writing = os.pipe()
    os.close(reading)
    command = ["bayeslab", "parts", "bayes_rule"]
    ended = subprocess.run(command, cwd=tmp_path, stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (ended.returncode, ended.stderr) == (1, b"")
