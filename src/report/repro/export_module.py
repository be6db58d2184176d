class Program(torch.nn.Module):
    def forward(self, *arguments):
        return program(*arguments)
