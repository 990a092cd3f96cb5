# The loop of a Python session. lisp/gtools-babel-interpreter.el has the protocol.
def serve():
    import contextlib, os, signal, sys, traceback

    # Blocks get the real __main__, since pickle looks for their classes there.
    scope = sys.modules["__main__"].__dict__
    scope.pop("serve", None)
    scope.pop("__file__", None)
    sys.path[0] = ""
    sys.stdout.reconfigure(line_buffering=True)
    requests, replies = os.fdopen(7, "rb"), os.fdopen(8, "wb", 0)

    run_program = os.system

    # While this waits, an interrupt ends only the program, and the block would go on.
    def system(command):
        status = run_program(command)
        if os.path.exists(script + b".interrupted"):
            raise KeyboardInterrupt
        return status

    os.system = system

    def run():
        try:
            try:
                signal.signal(signal.SIGINT, signal.default_int_handler)
                with open(script, "rb") as file:
                    code = compile(file.read(), "<org>", "exec")
                exec(code, scope)
            finally:
                signal.signal(signal.SIGINT, signal.SIG_IGN)
        except SystemExit:
            raise
        except BaseException as error:
            frames = error.__traceback__.tb_next
            while frames and frames.tb_frame.f_code.co_filename == "<org>":
                frames = frames.tb_next
            traceback.print_exception(type(error), error, frames)
            return b"interrupted" if isinstance(error, KeyboardInterrupt) else b"error"
        return b"done"

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    replies.write(b"done\n")
    for line in requests:
        script = line.rstrip(b"\n")
        reply = run()
        with open(script + b".folder", "wb") as file, contextlib.suppress(OSError):
            file.write(os.getcwdb())
        sys.stdout.flush()
        sys.stderr.flush()
        replies.write(reply + b"\n")


serve()
