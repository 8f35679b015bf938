from pretrained import *
