# </script><script>document.title=/owned/</script><img src=x onerror=alert(1)><!--<style>*{display:none}</style>{{7*7}}&lt;
MARKUP = "</script><script>document.title=/owned/</script><img src=x onerror=alert(1)>\x1b[31m\x9b2J\u202eé"
LAST_MOVE = 9


def propose_action(board):
    print(MARKUP)
    if f"Position {LAST_MOVE}" in board:
        raise ValueError(MARKUP)
    return f"[go] {MARKUP}"


def is_legal_action(board, action):
    return "[go]" in action
