class LookUps(LookUps):
    def run(self, call, last_try):
        before = len(self.results)
        super().run(call, last_try)
        if len(self.results) > before:
            result = self.results.pop()
            self.results.append({"role": "tool", "tool_call_id": call["id"], "content": result})

    def finish(self, calls):
        super().finish(calls)
        return self.results
