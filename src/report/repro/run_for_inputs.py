def run(function, arguments):
    function(*arguments)
    return arguments
